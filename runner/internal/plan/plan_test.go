package plan

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
)

// The tests' stages are planned, and never run.
type (
	anyIn struct {
		From    *stages.Images `xp:"from,optional"`
		Value   any            `xp:"value,optional"`
		Files   []stages.Path  `xp:"files,optional"`
		Scripts []stages.Path  `xp:"scripts,optional,keep"`
	}
	imagesOut struct {
		Images *stages.Images `xp:"images"`
	}
	figureOut struct {
		Figure *stages.Figure `xp:"figure"`
	}
)

func never[Out any](context.Context, *stages.Work, anyIn) (Out, error) { panic("planning ran a stage") }

var kinds = []*stages.Kind{stages.Define("make", "", never[imagesOut]), stages.Define("draw", "", never[figureOut])}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
		t.Fatal(err)
	}
}

func load(path string, set ...string) (*Plan, error) {
	var mistakes diag.List
	s, err := spec.Load(path, set, kinds, &mistakes)
	if err != nil {
		return nil, err
	}
	return New(s, Options{}, &mistakes)
}

func tryPlan(t *testing.T, text string, set ...string) (*Plan, error) {
	path := filepath.Join(t.TempDir(), "a.yaml")
	write(t, path, text)
	return load(path, set...)
}

func mustPlan(t *testing.T, text string, set ...string) *Plan {
	t.Helper()
	p, err := tryPlan(t, text, set...)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// running lists the stages that run at the first point.
func running(p *Plan) string {
	var names []string
	for _, step := range p.Point(0).Steps() {
		if step.LeftOut == "" {
			names = append(names, step.Stage.Name)
		}
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

func TestOnlyThePickedBranchRuns(t *testing.T) {
	const spec = `
params: {branch: raw, drawn: true}
stages:
  raw: {use: make}
  half: {use: make, from: raw}
  blurred: {use: make, from: half}
  other: {use: make, from: raw, value: 1}
  fit: {use: make, from: "${branch}", if: drawn}
  picture: {use: draw, from: fit}
`
	const swept = "\nsweep: {grid: {branch: [raw, blurred.images, other]}}"
	for _, c := range []struct{ more, set, want string }{
		{"", "branch=raw", "blurred fit half other picture raw"},
		{"branches: {branch: other}", "branch=raw", "blurred fit half picture raw"},
		{swept, "drawn=true", "fit picture raw"},
		{swept, "branch=other", "fit other picture raw"},
		{swept, "branch=blurred.images", "blurred fit half picture raw"},
		{"  view: {use: draw, from: half}" + swept, "branch=raw", "fit half picture raw view"},
		{"  kept: {use: make, from: half, save: true}" + swept, "branch=raw", "fit half kept picture raw"},
		{"metrics: {n: other.count}" + swept, "branch=raw", "fit other picture raw"},
		{"summary: {all: {use: draw, from: half}}" + swept, "branch=raw", "fit half picture raw"},
		{"branches: {branch: [blurred, other]}", "drawn=false", ""},
	} {
		if got := running(mustPlan(t, spec+c.more, c.set)); got != c.want {
			t.Errorf("with %q and %s, these run: %s; want %s", c.more, c.set, got, c.want)
		}
	}
}

func TestABranchMayBeNamedInPieces(t *testing.T) {
	p := mustPlan(t, `
stages: {pre_a: {use: make}, pre_b: {use: make}, fit: {use: make, from: "pre_${kind}"}}
sweep: {grid: {kind: [a, b]}}`)
	if got := running(p); got != "fit pre_a" {
		t.Errorf("these run: %s", got)
	}
}

func TestOnlyWhatIsReadCanBeSet(t *testing.T) {
	const spec = `
params: {direct: 1, base: 1, derived: '${base}', idle: 1, from_idle: '${idle}', opt: {rate: 1, decay: 1}, rare: 1}
stages:
  a: {use: make, value: '${[direct, derived, opt.rate]}'}
  b: {use: make, value: '${rare}', if: false}`
	for name, read := range map[string]bool{
		"direct": true, "base": true, "opt.rate": true, "rare": true,
		"idle": false, "from_idle": false, "opt.decay": false,
	} {
		_, err := tryPlan(t, spec, name+"=2")
		refused := err != nil && strings.Contains(err.Error(), "nothing in the spec reads "+name)
		if read && err != nil || !read && !refused {
			t.Errorf("--set %s gives %v", name, err)
		}
	}
}

func TestPathsStartWhereTheyAreWritten(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, folder := range []string{".", "base", "leaf"} {
		write(t, filepath.Join(folder, "data", "1.txt"), "")
		write(t, filepath.Join(folder, "data", "2.txt"), "")
	}
	write(t, "base/_base.yaml", `
params:
  file: data/1.txt
  folder: data
  n: 1
  many: [data/1.txt]
  alias: ${file}
  either: '${n == 1 ? "data/1.txt" : "data/2.txt"}'
  pair: {first: data/1.txt, second: data/1.txt}
stages: {read: {use: make, files: data/1.txt}}`)
	for _, c := range []struct{ files, more, set, want string }{
		{"data/1.txt", "", "", "leaf"},
		{"${file}", "", "", "base"},
		{"${file}", "params: {file: data/2.txt}", "", "leaf"},
		{"${file}", "", "file=data/2.txt", "."},
		{"${alias}", "", "file=data/2.txt", "."},
		{"${either}", "", "n=2", "base"},
		{"${folder}/2.txt", "", "", "base"},
		{"data/${n}.txt", "", "n=2", "leaf"},
		{"${many}", "", "", "base"},
		{"${pair.first}", "params: {pair: {second: data/2.txt}}", "", "base"},
		{"${pair.second}", "params: {pair: {second: data/2.txt}}", "", "leaf"},
		{"${pair.second}", "", "pair.second=data/2.txt", "."},
		{"${pair.first}", "params: {pair: {second: data/1.txt}}", "", "base"},
		{"${pair.second}", "params: {pair: {second: data/1.txt}}", "", "leaf"},
		{"${pair.second}", "", "pair.second=data/1.txt", "."},
		{"${file}", "sweep: {grid: {file: [data/1.txt, data/2.txt]}}", "", "leaf"},
		{"${file}", "sweep: {grid: {file: '${many}'}}", "many=[data/2.txt]", "."},
		{"${file}", "", "file=[data/1.txt, data/2.txt]", "."},
	} {
		write(t, "leaf/a.yaml", "extends: ../base/_base.yaml\nstages: {read: {files: '"+c.files+"'}}\n"+c.more)
		p, err := load("leaf/a.yaml", slices.DeleteFunc([]string{c.set}, func(s string) bool { return s == "" })...)
		if err != nil {
			t.Fatal(err)
		}
		if want, _ := filepath.Abs(filepath.Join(c.want, "data")); filepath.Dir(p.Paths()[0].Location) != want {
			t.Errorf("%+v leads to %s", c, p.Paths()[0].Location)
		}
	}
}
