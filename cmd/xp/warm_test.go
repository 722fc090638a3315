//go:build unix

package main

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

// editableFiles is a project in which each «name» stands for one of that name's variants.
var editableFiles = map[string]string{
	"spec.yaml": `
params:
  rate: «rate»
  options: «options»
stages:
  loaded: {use: dataset, path: images.csv}
  sample: {use: select, images: loaded, take: «take»}
  «maker»:
    use: command
    run: |
      bash make.sh "$rate" "$options" "$seed" "$data" > «table file»
      «extra file»
      «ending»
    files: [make.sh, «library»]
    reads: {data: data}
    env: {MODE: «mode»}
    outputs: {table: «table file», extra: extra.txt}
    optional: [«optional»]
    raw: [«raw»]
  best: {use: rows, table: «maker».table, sort_by: «order», take: «rows»}
  read:
    use: command
    run: '{ basename "$first"; cat "$first" "$second"; cksum < "$images"; } > read.txt'
    inputs: {«inputs», images: sample}
    outputs: {read: read.txt}
    save: «save»
metrics: {value: '«metric»'}
sweep: {grid: {seed: «seeds»}}
summary:
  spread: {use: summarize, table: sweep, columns: [value]}
  all: {use: command, run: cat "$read"/* > all.txt, inputs: {read: read}, outputs: {all: all.txt}}
`,
	"make.sh": `«comment»
. "$HOME/undeclared.sh"
[ ! -e "$HOME/settings" ] || offset=$(cat "$HOME/settings/"* | wc -c)
echo id,value,note
echo "007,$(( $3 + factor + offset )),$1 $MODE"
echo "8,$(cat "$4"/* | wc -c),$(echo "$2" | cksum) $(cat lib/* | cksum)"
`,
	"undeclared.sh": "factor=«factor»\n",
	"settings/a":    "«setting»",
	"lib/a":         "«library a»",
	"lib/b":         "«library b»",
	"data/a":        "«data a»",
	"data/b":        "«data b»",
}

// variants has what each name may stand for. A file whose whole text is "" does not exist.
var variants = map[string][]string{
	"rate":       {"1", "1.0", "'1'", "0.5", "true"},
	"options":    {"{a: 1, b: 2}", "{b: 2, a: 1}", "{a: 1.0, b: 2}", "[1, 2]"},
	"take":       {"8", "9"},
	"maker":      {"make", "build"},
	"table file": {"t.csv", "u.csv", "t.tsv"},
	"extra file": {"echo 1 > extra.txt", "echo 2 > extra.txt", "mkdir extra.txt", ":"},
	"ending":     {":", "true", "test $seed != 2"},
	"library":    {"lib", "lib/a", "'lib/*'"},
	"mode":       {"fast", "slow", "'${seed}'"},
	"optional":   {"extra", ""},
	"raw":        {"", "extra", "table"},
	"order":      {"value", "-value"},
	"rows":       {"1", "2"},
	"inputs":     {"first: best, second: «maker».table", "first: «maker».table, second: best"},
	"save":       {"true", "false"},
	"metric":     {"best.table[0].value", "len(«maker».table)", "«maker».table[0].value * 2", "seed"},
	"seeds":      {"[1, 2]", "[2, 1]", "[1, 2, 3]", "[3]"},
	"comment":    {"", "# a comment"},
	"factor":     {"1", "2"},
	"setting":    {"", "x", "xy"},
	"library a":  {"1", "2"},
	"library b":  {"", "1"},
	"data a":     {"1", "22"},
	"data b":     {"", "1"},
}

// writeVariants writes the files with the chosen variants. They all get one time, so only their content tells of an
// edit.
func (p *project) writeVariants(chosen map[string]int) {
	for _, folder := range []string{"settings", "lib", "data"} {
		p.must(os.MkdirAll(p.path(folder), 0o777))
	}
	for name, text := range editableFiles {
		for strings.Contains(text, "«") {
			for placeholder, choices := range variants {
				text = strings.ReplaceAll(text, "«"+placeholder+"»", choices[chosen[placeholder]])
			}
		}
		if text == "" {
			p.remove(name)
			continue
		}
		p.write(name, text)
		p.must(os.Chtimes(p.path(name), time.Time{}, time.Unix(1e9, 0)))
	}
	_ = os.Remove(p.path("settings")) // if it is empty
}

// outcome runs the spec, and returns its exit status and the files of its latest version.
func (p *project) outcome(results string, flags ...string) map[string]string {
	x := p.startRun(append(flags, "--results", results)...)
	_ = x.Wait() // a failure is an outcome too
	status := x.ProcessState.ExitCode()
	files := map[string]string{}
	if status != 2 { // a mistake in the spec leaves no version
		files = p.outputs(results + "/spec/latest/")
	}
	// What a command looked at on its way differs with the state of the cache, and is no result.
	maps.DeleteFunc(files, func(name, _ string) bool { return strings.HasPrefix(name, "reads.d/") })
	files["exit status"] = fmt.Sprint(status)
	return files
}

func TestAWarmCacheGivesWhatAColdOneDoes(t *testing.T) {
	for seed := range uint64(2) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			p := newProject(t, "")
			random := rand.New(rand.NewPCG(seed, 0))
			names := slices.Sorted(maps.Keys(variants))
			chosen := map[string]int{}
			succeeded := 0
			for round := range rounds(60) {
				name := names[random.IntN(len(names))]
				count := len(variants[name])
				before := chosen[name]
				chosen[name] = (before + 1 + random.IntN(count-1)) % count
				p.writeVariants(chosen)
				if random.IntN(8) == 0 {
					p.remove("cache") // then the versions supply what they can
				}

				warm := p.outcome("results")
				cold := p.outcome("cold/results", "--cache", "cold/cache")
				p.same(fmt.Sprintf("after edit %d, of %s, a warm and a cold run", round, name), warm, cold)
				p.remove("cold")
				if cold["exit status"] == "0" {
					succeeded++
				} else {
					chosen[name] = before // so that most edits are made to a spec that works
				}
			}
			if succeeded < rounds(60)/2 {
				t.Errorf("only %d of the edited specs ran", succeeded)
			}
		})
	}
}
