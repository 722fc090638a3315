package report_test

import (
	"testing"

	"github.com/chromedp/chromedp/kb"
)

func TestUsersTextStaysText(t *testing.T) {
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
	b.want(`document.title`, markup)
	b.want(`one("img").alt`, markup)
	places := []string{"h1", ".description", "#parameters dd", "figcaption p", ".pictures figcaption", "th.text"}
	for _, selector := range places {
		b.shows(selector, markup)
	}
	b.shows(".numbers dd", "0.25|"+markup+"|–")
	b.shows(".notes li", "a: "+markup)
	b.shows(".failure > *", "broken: it gave up on "+markup)
	b.shows(".verdicts .status", "met|unmet|skipped")
	b.shows(".graph th, .graph .story", "a|ran||broken|failed|reads a|spare|left out: its `if` is false|")
	b.want(`[document.images.length, one("img").clientWidth, getComputedStyle(one("img")).imageRendering]`,
		"1,200,pixelated")

	// Numbers sort by all their digits, though fewer are shown. Empty cells stay last.
	b.click("th:first-child button")
	b.shows("td.text", "1||a9|"+markup+"|a10")
	b.click("th:first-child button")
	b.shows("td.text", markup+"|a9||1|a10")
	b.click("th.text button")
	b.shows("td.text", markup+"|1|a9|a10|")
	b.fitsAPhone()
}

func TestAReportThatIsSentAloneHasDrawingsAndLogs(t *testing.T) {
	needsShell(t)
	b := open(t, sent(t, reportOf(t, `
stages:
  draw:
    use: command
    run: |
      seq 1 3000; echo "done <at> $n"
      ns='xmlns="http://www.w3.org/2000/svg"'
      echo "<svg $ns viewBox='0 0 $n 1'><rect width='1' height='1'/></svg>" > box.svg
      echo "<?xml version='1.0'?><svg $ns width='100%' height='100%' viewBox='0 0 4 1'/>" > percent.svg
      echo "<!-- by hand --><svg width='60' height='30'/>" > bare.svg
    outputs: {box: box.svg, percent: percent.svg, bare: bare.svg}
sweep:
  grid: {n: [2, 3]}
summary:
  last: {use: command, run: echo the summary spoke}
`)))
	b.want(`all("#panel img").map((img) => img.clientWidth + "x" + img.clientHeight).sort()`, "480x120,480x240,60x30")
	b.shows("#results pre", "the summary spoke")
	b.click("#list tbody tr:nth-child(2) a")
	b.shows("#panel pre", "… 2990 2991 2992 2993 2994 2995 2996 2997 2998 2999 3000 done <at> 3")
}

func TestTheKeyboardReachesDigitsAndPictures(t *testing.T) {
	b := open(t, reportOf(t, `
stages:
  a: {use: noise, seed: "${n}", side: 40}
metrics:
  acc: "n == 1 ? 0.99999996 : n / 7"
sweep:
  grid: {n: [1, 2]}
findings: {third: 1 / 3}
`))
	b.shows("#list td:last-child, #results dd", "0.33333333333|0.99999996|0.285714")
	b.press("#digits", " ")
	b.shows("#list td:last-child, #results dd", "0.3333333333333333|0.99999996|0.2857142857142857")

	b.press("#list tbody tr:nth-child(2) a", kb.Enter)
	b.shows("#panel > h3", "Point 1")
	b.want(`document.activeElement.textContent`, "1")
	b.want(`texts("#panel .data td").includes("9.5000002")`, "true")

	b.press("#panel .enlarge", kb.Enter)
	b.want(`[one("dialog").open, one("dialog img").clientWidth > 3 * one("#panel img").clientWidth]`, "true,true")
	b.press("dialog button", kb.Escape)
	b.want(`[one("dialog").open, document.activeElement.className]`, "false,enlarge")
}
