package report_test

import (
	"context"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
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

func findBrowser(t *testing.T) string {
	t.Helper()
	names := []string{"chromium", "chromium-browser", "google-chrome"}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Skipf("the report is tested in a browser, and none of %v is on PATH", names)
	return ""
}

func open(t *testing.T, path string) tab {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(findBrowser(t)),
		chromedp.DisableGPU,
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-quic", true),
	)
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx, chromedp.WithListener(watchForProblems(t)))
	t.Cleanup(cancel)

	b := tab{t, ctx}
	b.do(chromedp.EmulateViewport(1300, 900))
	b.visit(path, "")
	return b
}

// watchForProblems returns a listener whose findings are reported when the test ends.
func watchForProblems(t *testing.T) func(event any) {
	var mu sync.Mutex
	var problems []string
	t.Cleanup(func() {
		mu.Lock()
		defer mu.Unlock()
		for _, problem := range problems {
			t.Error(problem)
		}
	})
	return func(event any) {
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
	}
}

// visit loads a page afresh, as following a link from elsewhere does.
func (b tab) visit(path, fragment string) {
	b.Helper()
	address := url.URL{Scheme: "file", Path: filepath.ToSlash(path)}
	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(address.String()+fragment))
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

func (b tab) click(selector string) {
	b.Helper()
	b.do(chromedp.Click(chromedp.CSS(selector)))
}

// clickAround presses the mouse on an element, evaluates an expression, and lets go at the same place.
func (b tab) clickAround(selector, expression string) {
	b.Helper()
	centre := func(start, size string) float64 {
		box := "one(`" + selector + "`).getBoundingClientRect()"
		position, err := strconv.ParseFloat(b.value(box+"."+start+" + "+box+"."+size+" / 2"), 64)
		if err != nil {
			b.Fatal(err)
		}
		return position
	}
	x := centre("left", "width")
	y := centre("top", "height")
	b.do(chromedp.MouseEvent(chromedp.MousePressed, x, y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
	b.value(expression)
	b.do(chromedp.MouseEvent(chromedp.MouseReleased, x, y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
}

// press types keys with an element in focus.
func (b tab) press(selector, keys string) {
	b.Helper()
	b.do(chromedp.SendKeys(chromedp.CSS(selector), keys))
}

// filter types a filter in place of the one that is there.
func (b tab) filter(text string) {
	b.Helper()
	b.value(`one("#filter").value = ""`)
	b.press("#filter", text)
}

// helpers can be used in the expressions that tests evaluate.
const helpers = `
	const one = (selector) => document.querySelector(selector);
	const all = (selector) => [...document.querySelectorAll(selector)];
	const texts = (selector) => all(selector).map((e) => e.textContent.trim().replace(/\s+/g, " ")).join("|");
	const top = (selector) => one(selector).getBoundingClientRect().top;
`

func (b tab) evaluate(expression string) (string, error) {
	return chromedp.Run(b.ctx, chromedp.Evaluate[string]("{"+helpers+"String("+expression+")}"))
}

func (b tab) value(expression string) string {
	b.Helper()
	text, err := b.evaluate(expression)
	if err != nil {
		b.Fatal(err)
	}
	return text
}

// want waits until an expression has that value as text.
func (b tab) want(expression, want string) {
	b.Helper()
	deadline := time.Now().Add(15 * time.Second)
	for {
		got, err := b.evaluate(expression)
		if err == nil && got == want {
			return
		}
		if time.Now().After(deadline) {
			b.Fatalf("%s is %q, not %q (%v)", expression, got, want, err)
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// shows waits until the elements that match have those texts, joined by |.
func (b tab) shows(selector, want string) {
	b.Helper()
	b.want("texts(`"+selector+"`)", want)
}

func (b tab) fitsAPhone() {
	b.Helper()
	b.do(chromedp.EmulateViewport(360, 700))
	b.want(`document.documentElement.scrollWidth <= document.documentElement.clientWidth`, "true")
	b.do(chromedp.EmulateViewport(1300, 900))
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
