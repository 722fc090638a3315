package report_test

import (
	"fmt"
	"strings"
	"testing"
)

// listed is the indexes of the points on the list's page.
const listed = "#list td a"

func TestALargeSweepEmbedsWhatFits(t *testing.T) {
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
	b.shows("h2", "Errors|Notes|Summary|Best points|How each metric moves with each parameter|Expectations|Points|"+
		"The same at every point|Parameters|Stages|Provenance")
	b.shows("#results dd, #shared h3, #range", "500|1–20 of 500|base.figure|base.table")
	b.shows("#expectations .aside:first-of-type", "unmet at 1, met at 498, skipped at 1 of 500 points")

	b.click("#list tr:nth-child(4) td:nth-child(3)")
	b.shows("#panel > h3, #panel figcaption p", "Point 3|"+markup)
	b.shows("#panel .values td", "3|0.75|"+markup+"|ok|3|false")
	b.want(`one("#panel figcaption a").getAttribute("href")`, "points/n=3/a/figure.png")
	b.click("#errors a")
	b.shows("#panel .failure p", "a: it gave up on "+markup)
	b.click("#later")
	b.shows("#range", "21–40 of 500")
	b.fitsAPhone()

	// A picture that there was no room for is shown from its file, or else is said to be there.
	b.visit(path, "#point=n=450")
	b.want(`[one("#panel img").getAttribute("src"), one("#panel img").naturalWidth]`, "points/n=450/a/figure.png,100")
	b.visit(sent(t, path), "#point=n=450")
	b.shows("#panel .pictures .aside", "To keep the report small, this is only in the results folder.")

	// The best point's is embedded, though it is the last.
	b.click("#best div + div a")
	b.want(`[texts("#panel > h3"), one("#panel img").naturalWidth, document.title]`, "Point 499,100,spec")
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
	b.want(`all("*").length < 700`, "true")
	b.filter("n=9999")
	b.shows("#list td:not(.tick)", "9998|9999|1428.429")
}

func TestALinkLeadsToItsPointAfterTheSweepHasGrown(t *testing.T) {
	spec := func(grid string) string {
		return fmt.Sprintf("stages: {a: {use: noise, seed: '${n}', text: '${kind}'}}\nsweep: {grid: {%s}}", grid)
	}
	b := open(t, reportOf(t, spec(`kind: ["Ré seau+&", b], n: [1, 2]`)))
	b.click("#list tbody tr:nth-child(2) a")
	b.shows("#panel .values tr:nth-child(-n+2) td", "Ré seau+&|2")
	link := b.value("location.hash")

	b.visit(reportOf(t, spec(`kind: [b, "Ré seau+&"], n: "${0..29}"`)), link)
	b.shows("#panel > h3, #list [aria-current] a", "32|Point 32")
	b.shows("#panel .values tr:nth-child(-n+2) td", "Ré seau+&|2")
	b.want(`top("#panel") >= 0 && top("#panel") < 100`, "true")
}

func TestThePanelAgreesWithTheListAndTheAddress(t *testing.T) {
	path := reportOf(t, `
stages: {a: {use: noise, seed: "${n}", unused: "${m}"}}
sweep: {grid: {n: "${0..29}", m: [1, 2]}}
`)
	b := open(t, path)
	const state = `[location.hash, one("#filter").value, texts("#list [aria-current] a"),
		texts("#panel > h3")].join(" ")`
	b.want(state, "  0 Point 0")
	b.click("#list tbody tr:nth-child(4) a")
	b.want(state, "#point=n=1,m=2  3 Point 3")
	b.filter("n=25")
	b.want(state, "#filter=n=25 n=25 50 Point 50")
	b.click("#list tbody tr:nth-child(2) a")
	b.click("nav a[href='#stages']")
	b.want(state, "#point=n=25,m=2&filter=n=25 n=25 51 Point 51")

	b.value("history.back()")
	b.want(state, "#filter=n=25 n=25 50 Point 50")
	b.value("history.back()")
	b.want(state, "#point=n=1,m=2  3 Point 3")
	b.value("history.back()")
	b.want(state, "  0 Point 0")

	b.click("#list th:nth-child(3) button")
	b.click("#list th:nth-child(3) button")
	b.want(state, "#sort=-n  58 Point 58")
	b.filter("n=99")
	b.shows("#range, #panel", "No point matches|")

	for _, absent := range []string{"#point=n=99,m=1", "#point-3"} {
		b.visit(path, absent)
		b.want(state, absent+"   ")
		b.want(`texts("#panel").startsWith("This sweep has no point")`, "true")
	}
	// A link from before m was swept.
	b.visit(path, "#point=n=4")
	b.click("#panel a")
	b.shows(listed, "8|9")
}

// A click is lost if its target is replaced or moved between the press and the release. Neither the panel's loss of
// the focus nor the end of loading may do that.
func TestNoClickIsLost(t *testing.T) {
	path := reportOf(t, `
stages: {a: {use: noise, seed: "${n}", unused: "${m}"}}
sweep: {grid: {n: "${0..29}", m: [1, 2]}}
`)
	b := open(t, path)
	for _, meanwhile := range []string{"0", `dispatchEvent(new Event("load"))`} {
		b.visit(path, "#point=n=4")
		b.want(`top("#panel") < 20`, "true")
		b.clickAround("#panel a", meanwhile)
		b.shows(listed, "8|9")
	}

	b.visit(path, "#point=n=1,m=2")
	b.value(`one("#list").scrollIntoView({block: "end"})`)
	b.clickAround("#list tbody tr:nth-child(6) a", `dispatchEvent(new Event("load"))`)
	b.shows("#panel > h3", "Point 5")
}

func TestTheOutputsOfInnerPointsAreFolded(t *testing.T) {
	b := open(t, reportOf(t, `
stages:
  cv: &inner
    use: spec
    params: {n: 0}
    stages: {a: {use: noise, seed: "${fold + n}"}}
    metrics: {score: a.score}
    set: {n: "${10 * n}"}
    sweep: {grid: {fold: [1, 2, 3]}}
sweep: {grid: {n: [1, 2]}}
summary:
  final: {<<: *inner, set: {n: 50}}
`))
	for part, stage := range map[string]string{"#results": "final", "#panel": "cv"} {
		b.shows(part+" > .outputs h3", stage+".sweep")
		b.shows(part+" > .outputs tbody td:nth-child(2)", "1|2|3")
		b.shows(part+" > details:not([open]) > summary", "The outputs at each point of "+stage)
		b.want(`texts("`+part+` > details h3").includes("`+stage+`[fold=3]/a")`, "true")
	}
}

func TestAFamilyIsShownWithItsOwnKeys(t *testing.T) {
	b := open(t, reportOf(t, `
params: {hp: {}}
stages: {a: {use: noise, seed: 1, text: "${hp}${model}"}}
metrics: {loss: 'model == "svm" ? 1 : 2'}
sweep:
  union: [{grid: {model: svm, hp.C: 1}}, {grid: {model: tree, hp.depth: 2}}]
  minimize: loss
`))
	b.shows("#goal dt", "loss|model|hp.C")
	b.shows("#goal .aside a", "model=svm, hp.C=1")
	b.shows("#list th button", "point|model|hp.C|hp.depth|loss|hp")
}

func TestFilters(t *testing.T) {
	b := open(t, reportOf(t, `
params: {epochs: 20}
stages:
  a: {use: noise, seed: "${n}", text: "${name}", unused: "${epochs + len(layers)}", fail: "${n == 3}"}
metrics: {loss: a.score + 1 / 3}
sweep:
  zip:
    n: [0, 1, 2, 3]
    name: [a b, "a, c", a, Big]
    layers: [[64, 32], [64], [8, 8], [8]]
`))
	for filter, want := range map[string]string{
		"loss=0.583333":           "1",
		"loss=0.5833333333333333": "1",
		"loss>0.5":                "1|2",
		"loss <= 0.6 n≥1":         "1",
		"status!=ok":              "3",
		"failed":                  "3",
		"epochs=20 and n<2":       "0|1",
		"name=a":                  "2",
		"name=a b n=0":            "0",
		"name=a, c":               "1",
		`NAME="big"`:              "3",
		"layers=[64,32]":          "0",
		"n!=1, n!=2":              "0|3",
		"loss>":                   "0|1|2|3",
	} {
		b.filter(filter)
		b.want(`one("#filter").value + ": " + texts("`+listed+`")`, filter+": "+want)
	}
	for filter, want := range map[string]string{
		"los>1":     "There is no column “los”. There are: point, n, name, layers, loss, status, error#, epochs.",
		"loss>high": "loss is a column of numbers, and “high” is not one.",
		"name>a":    "name is not a column of numbers, so only = and != apply to it.",
		"loss>9":    "No point matches",
	} {
		b.filter(filter)
		b.shows("#range", want)
	}
}

func TestListsAndMapsAreShown(t *testing.T) {
	b := open(t, reportOf(t, `
params: {layers: [64, 32], optimizer: {beta: 0.9, name: adam}}
stages: {a: {use: noise, unused: "${len(layers) + len(optimizer) + shape.depth}"}}
sweep: {grid: {shape: [{depth: 1}, {depth: 2}]}}
`))
	b.shows("#parameters dd", `{"depth":1}, {"depth":2} swept|[64,32]|{"beta":0.9,"name":"adam"}`)
	b.shows("#list td.text", `{"depth":1}|{"depth":2}`)
}

func TestPointsAreComparedSideBySide(t *testing.T) {
	needsShell(t)
	b := open(t, sent(t, reportOf(t, `
stages:
  picture: {use: noise, seed: "${10 * n}"}
  train:
    use: command
    run: |
      echo step,loss > curve.csv
      seq 1 5000 | awk -v n=$n '{print $1 "," ($1 == 4321 ? 9 * n : n / $1)}' >> curve.csv
    outputs: {curve: curve.csv}
metrics: {score: picture.score}
sweep: {grid: {n: [1, 2, 3]}}
`)))
	b.click("#list tbody tr:nth-child(1) input")
	b.filter("n=3")
	b.click("#list tbody input")
	b.want("location.hash", "#compare=n=1&compare=n=3&filter=n=3")
	b.shows("#panel > .aside", "The filter hides Point 0 from the list.")
	b.shows("#panel .values .differs > *", "n|1|3|score|2.5|7.5|picture.seed|10|30")

	const pictures = `all("#panel img").map((img) => img.getBoundingClientRect())`
	b.want(`((a, b) => a.width > 0 && a.top === b.top && a.right <= b.left)(...`+pictures+`)`, "true")

	// Both curves are in one chart, whole and with their spikes, though the table shows only its start.
	b.want(`[all("#panel .chart").length, one("#panel .chart").ariaLabel, all("#panel .chart .line").length]`,
		"1,loss against step,2")
	b.want(`all("#panel [data-curves]").map((e) => JSON.parse(e.dataset.curves)[0])
		.map((curve) => [curve.x.at(-1), Math.max(...curve.y), curve.x.length < 300])`, "5000,9,true,5000,27,true")
	b.fitsAPhone()

	b.click("#panel > button")
	b.shows("#panel > h3", "Point 2")
}

func TestOneCauseIsOneError(t *testing.T) {
	needsShell(t)
	b := open(t, reportOf(t, `
stages:
  train:
    use: command
    run: |
      echo "seed $seed, in $PWD"
      if [ $batch -ge 64 ]; then echo "out of memory: $((batch * seed)) MiB wanted"; exit 1; fi
      if [ $seed -eq 7 ]; then echo "KeyError: 'label'"; exit 1; fi
sweep:
  grid: {batch: [32, 64, 128, 256], seed: "${1..25}"}
`))
	b.shows("#count", "100 points, 76 failed")
	b.shows("#errors .reach", "75 points, all with batch = 64 or 128 or 256")
	b.want(`all("#errors .failure > pre").map((log) => log.textContent.split("\n").at(-1).trim())`,
		"out of memory: 64 MiB wanted,KeyError: 'label'")
	b.want(`one("#errors").offsetHeight < innerHeight`, "true")
	b.click("#errors .reach a")
	b.shows("#range", "1–20 of 75")
	b.click("#list tbody tr:nth-child(5) a")
	b.want(`texts("#panel .failure pre").endsWith("320 MiB wanted")`, "true")
	b.click("#count a")
	b.shows("#range", "1–20 of 76")
}

func TestBestPointsAndEffects(t *testing.T) {
	b := open(t, reportOf(t, `
stages: {a: {use: noise, seed: "${seed}", text: "${model}", unused: "${depth}", save: false}}
metrics:
  loss: "depth == 4 && seed == 2 && model == 'b' ? float('NaN') : 10 * depth + seed + (model == 'b' ? 100 : 0)"
  same: 1
sweep: {grid: {model: [b, a], depth: [4, 1, 2], seed: [1, 2]}}
`))
	b.shows("#best h3, #effects h3", "loss|loss")
	b.shows("#best li:first-child", "11 model=a, depth=1, seed=1|141 model=b, depth=4, seed=1")
	b.want(`all("#effects .chart").map((chart) => chart.ariaLabel)`,
		"loss against model,loss against depth,loss against seed")

	// A group with a NaN has no mean, and its chart has a cross there.
	rows := []string{
		"model b 6 NaN 111 141",
		"model a 6 24.8333 11 42",
		"depth 1 4 61.5000 11 112",
		"depth 2 4 71.5000 21 122",
		"depth 4 4 NaN 41 141",
		"seed 1 6 74.3333 11 141",
		"seed 2 6 NaN 12 122",
	}
	b.want(`all("#effects tbody tr").map((row) => [...row.cells].map((cell) => cell.textContent).join(" ")).join("|")`,
		strings.Join(rows, "|"))
	b.want(`all("#effects .chart").map((chart) => chart.querySelector(".crosses") !== null)`, "true,true,true")
	b.want(`all("#effects .means").map((path) => path.getAttribute("d").split("M").length - 1)`, "1,2,1")
}

func TestASweepWithAGoalLeadsWithTheBestSetting(t *testing.T) {
	// The lowest single loss is at depth 2, and the lowest mean at depth 3.
	b := open(t, reportOf(t, `
stages: {a: {use: noise, seed: "${seed}", unused: "${depth}", save: false}}
metrics:
  other: seed
  loss: "[[8, 9], [0, 20], [4, 5], [7, 7]][depth - 1][seed - 1]"
sweep:
  grid: {depth: [1, 2, 3, 4]}
  replicates: {seed: [1, 2]}
  minimize: loss
`))
	b.shows("main > :first-child :is(h2, dt, dd)", "The lowest loss|loss, the mean of 2|4.5|depth|3")
	b.want(`JSON.parse(one("#goal [data-chart]").dataset.chart).series.map(({x, y}) => x + ":" + y).join(" ")`,
		"1,2,3,4:8.5,10,4.5,7 1,3,3,4:8.5,8.5,4.5,4.5")
	b.shows("#best h3", "loss|other")
	b.click("#goal a")
	b.shows("#panel > h3", "Point 4")
	b.fitsAPhone()
}
