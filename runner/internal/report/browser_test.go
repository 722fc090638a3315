package report_test

import (
	"context"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// tab is a page in headless Chromium. A script's error, or a request that leaves the machine, fails the test.
type tab struct {
	*testing.T
	ctx context.Context
}

func open(t *testing.T, path string) tab {
	t.Helper()
	names := []string{"chromium", "chromium-browser", "google-chrome"}
	found := slices.IndexFunc(names, func(name string) bool { _, err := exec.LookPath(name); return err == nil })
	if found < 0 {
		t.Skipf("the report is tested in a browser, and none of %v is on PATH", names)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(names[found]),
		chromedp.DisableGPU, chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true))...)
	t.Cleanup(cancel)
	var mu sync.Mutex
	var problems []string
	t.Cleanup(func() {
		mu.Lock()
		defer mu.Unlock()
		for _, problem := range problems {
			t.Error(problem)
		}
	})
	ctx, cancel = chromedp.NewContext(ctx, chromedp.WithListener(func(event any) {
		mu.Lock()
		defer mu.Unlock()
		switch e := event.(type) {
		case *runtime.EventExceptionThrown:
			problems = append(problems, "the script failed: "+e.ExceptionDetails.Exception.Description)
		case *network.EventRequestWillBeSent:
			if !strings.HasPrefix(e.Request.URL, "file:") && !strings.HasPrefix(e.Request.URL, "data:") {
				problems = append(problems, "the page asked for "+e.Request.URL)
			}
		}
	}))
	t.Cleanup(cancel)
	b := tab{t, ctx}
	b.do(chromedp.EmulateViewport(1300, 900))
	b.visit(path, "")
	return b
}

func (b tab) visit(path, fragment string) {
	b.Helper()
	b.do(chromedp.Navigate((&url.URL{Scheme: "file", Path: filepath.ToSlash(path), Fragment: fragment}).String()))
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

func (b tab) click(selector string) { b.Helper(); b.do(chromedp.Click(chromedp.CSS(selector))) }

// want waits until an expression has that value as text. In it, texts(selector) joins the texts of all that match.
func (b tab) want(expression, want string) {
	b.Helper()
	script := `{ const one = (s) => document.querySelector(s), texts = (s) => [...document.querySelectorAll(s)].map((e) => e.textContent.trim()).join("|"); String(` + expression + `) }`
	for deadline := time.Now().Add(15 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		got, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](script))
		if err == nil && got == want {
			return
		}
		if time.Now().After(deadline) {
			b.Fatalf("%s is %q, not %q (%v)", expression, got, want, err)
		}
	}
}

func (b tab) fitsAPhone() {
	b.Helper()
	b.do(chromedp.EmulateViewport(360, 700))
	b.want(`document.documentElement.scrollWidth <= document.documentElement.clientWidth`, "true")
}

// sent returns a copy of a report that is away from its folder.
func sent(t *testing.T, path string) string {
	t.Helper()
	alone := filepath.Join(t.TempDir(), "report.html")
	if err := os.WriteFile(alone, []byte(textOf(t, path)), 0o666); err != nil {
		t.Fatal(err)
	}
	return alone
}

func TestSingleRunInABrowser(t *testing.T) {
	b := open(t, sent(t, reportOf(t, `
title: MARKUP
description: MARKUP
params: {text: MARKUP}
stages:
  broken: {use: noise, fail: true, text: "${text}", after: a}
  a: {use: noise, seed: 1, text: "${text}", caption: "${text}"}
  spare: {use: noise, if: false}
metrics: {score: a.score, word: text, absent: spare.score}
expect: [score == 0.25, score > 1, absent > 0]
`)))
	for _, expression := range []string{`document.title`, `texts("h1")`, `texts(".description")`, `texts("#parameters dd")`, `texts("figcaption p")`,
		`texts(".pictures figcaption")`, `one("img").alt`, `texts("th.text")`, `one("td.text").textContent`} {
		b.want(expression, markup)
	}
	b.want(`texts(".numbers dd")`, "0.25|"+markup+"|–")
	b.want(`texts(".notes li")`, "a: "+markup)
	b.want(`texts(".failure > *")`, "broken: it gave up|its log ends:\n  "+markup)
	b.want(`texts(".verdicts .status, .verdicts .aside")`, "met|unmet|score = 0.25|skipped")
	b.want(`texts(".graph th, .graph .story")`, "a|ran||broken|failed|reads a|spare|left out: its `if` is false|")
	b.want(`[document.images.length, one("img").naturalWidth, one("img").clientWidth, getComputedStyle(one("img")).imageRendering]`, "1,8,200,pixelated")

	// Numbers sort by all their digits, though fewer are shown; empty cells stay last.
	b.click("th:first-child button")
	b.want(`texts("td.text")`, "1||a9|"+markup+"|a10")
	b.click("th:first-child button")
	b.want(`texts("td.text")`, markup+"|a9||1|a10")
	b.click("th.text button")
	b.want(`texts("td.text")`, markup+"|1|a9|a10|")
	b.fitsAPhone()
}

func TestSweepInABrowser(t *testing.T) {
	path := reportOf(t, `
params: {text: MARKUP}
stages:
  base: {use: noise}
  a: {use: noise, seed: "${n}", side: 100, text: "${text}", fail: "${n == 7}", after: base, caption: "${text}"}
metrics: {score: a.score, word: "n == 3 ? text : 'plain'"}
sweep:
  grid: {n: "${0..499}"}
summary:
  last: {use: noise, after: sweep}
findings: {points: len(sweep)}
expect: [score != 5]
`)
	// The pictures, which do not compress, would take 6.7 MB.
	if size := len(textOf(t, path)); size > 4_600_000 {
		t.Errorf("the report has %d bytes", size)
	}
	b := open(t, path)
	b.want(`texts("h2")`, "Errors|Notes|Summary|Expectations|Points|The same at every point|Parameters|Stages|Provenance")
	b.want(`texts("#results dd, #shared h3, #range")`, "500|1–15 of 500|base.figure|base.table")
	b.want(`texts("#expectations .aside")`, "unmet at 1, met at 498, skipped at 1 of 500 points|At n=20 score = 5")

	b.click("#list tr:nth-child(4) td:nth-child(2)")
	b.want(`texts("#point > h3, #point dd, #point figcaption p")`, "Point 3|3|0.75|"+markup+"|ok|"+markup)
	b.want(`one("#point figcaption a").getAttribute("href")`, "points/n=3/a/figure.png")
	b.click("#errors a")
	b.want(`texts("#point .failure p")`, "a: it gave up")
	b.click("#later")
	b.want(`texts("#range")`, "16–30 of 500")

	b.click("#list th:nth-child(3) button")
	b.click("#list th:nth-child(3) button")
	b.click("#list td a")
	b.want(`[texts("#point > h3"), one("#point img").getAttribute("src"), one("#point img").naturalWidth]`, "Point 499,points/n=499/a/figure.png,100")
	b.do(chromedp.SendKeys(chromedp.CSS("#filter"), "n=12 plain"))
	b.want(`texts("#list td")`, "12|12|3.00|plain|ok")
	b.fitsAPhone()

	// Away from its folder it still has the first points' pictures, and says where the others are.
	b.visit(sent(t, path), "point-499")
	b.want(`[one("#point img"), texts("#point .pictures .aside")]`, ",To keep the report small, this is only in the results folder.")
	b.click("#earlier")
	b.click("#expectations a")
	b.want(`[texts("#point > h3"), one("#point img").naturalWidth, document.title]`, "Point 20,100,spec")
}

func TestTenThousandPointsMakeASmallPage(t *testing.T) {
	path := reportOf(t, `
stages:
  a: {use: noise, seed: "${n % 3}", save: false}
metrics: {score: a.score + n / 7}
sweep:
  grid: {n: "${1..10000}"}
`)
	if size := len(textOf(t, path)); size > 1_500_000 {
		t.Errorf("the report has %d bytes", size)
	}
	b := open(t, path)
	b.want(`document.querySelectorAll("*").length < 500`, "true")
	b.do(chromedp.SendKeys(chromedp.CSS("#filter"), "n=9999"))
	b.want(`texts("#list td")`, "9998|9999|1428.429")
}
