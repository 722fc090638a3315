//go:build unix

package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// harms are the ways in which a file goes bad.
var harms = map[string]func(p *project, name string){
	"flipped": func(p *project, name string) {
		content := []byte(p.read(name))
		content[len(content)*3/4] ^= 1
		p.write(name, string(content))
	},
	"truncated": func(p *project, name string) { p.write(name, p.read(name)[:len(p.read(name))-1]) },
	"emptied":   func(p *project, name string) { p.write(name, "") },
	"deleted":   (*project).remove,
}

// harmEachFile runs the spec without results once for each harm to each file of its full cache.
func (p *project) harmEachFile(check func(what string, summary runSummary)) {
	p.must(os.CopyFS(p.path("sound"), os.DirFS(p.path("cache"))))
	names := slices.Sorted(maps.Keys(p.files("sound")))
	if len(p.glob("sound/values/*/*")) == 0 {
		p.Fatalf("the cache has no large value: %v", names)
	}
	for _, name := range names[len(names)-rounds(len(names)):] {
		for harm, apply := range harms {
			p.remove("cache")
			p.remove("results")
			p.must(os.CopyFS(p.path("cache"), os.DirFS(p.path("sound"))))
			apply(p, filepath.Join("cache", name))
			check(name+" "+harm, p.run())
			p.remove("results")
			if again := p.run(); again.Ran > 0 {
				p.Errorf("%s was not repaired: %d stages ran again", name+" "+harm, again.Ran)
			}
		}
	}
}

func TestDamageInTheCacheIsNeverServed(t *testing.T) {
	p := newProject(t, strings.Replace(mixedSweep, "${1..4}", "[1, 2]", 1))
	want := p.outputs(p.run().Results)
	p.harmEachFile(func(what string, summary runSummary) {
		p.same("with "+what+", the run and an undisturbed one", p.outputs(summary.Results), want)
	})
}

func TestWhatFollowsARepairIsKeyedByTheNewBytes(t *testing.T) {
	p := newProject(t, `
stages:
  draw:
    use: command
    run: (echo n; od -An -v -N1200 -tu2 /dev/urandom | tr -s ' ' '\n' | grep .) > out.csv; cp out.csv out.bin
    outputs: {table: out.csv, bytes: out.bin}
  kept: {use: rows, table: draw.table}
  copy:
    use: command
    run: cp "$in" out.bin
    inputs: {in: draw.bytes}
    outputs: {bytes: out.bin}`)
	p.run()
	p.harmEachFile(func(what string, summary runSummary) {
		files := p.outputs(summary.Results)
		for _, name := range []string{"draw/table.csv", "kept/table.csv", "copy/bytes.bin"} {
			if !slices.Equal(strings.Fields(files[name]), strings.Fields(files["draw/bytes.bin"])) ||
				files[name] == "" {
				t.Errorf("with %s, %s is of another draw than draw/bytes.bin", what, name)
			}
		}
	})
}

func TestDamageDuringARunIsNeverServed(t *testing.T) {
	cases := map[string]func(*project){
		"cache deleted":  func(p *project) { p.remove("cache") },
		"values deleted": func(p *project) { p.remove("cache/values") },
	}
	for harm, apply := range harms {
		cases["value "+harm] = func(p *project) { apply(p, p.glob("cache/values/*/*")[0]) }
	}
	for name, harm := range cases {
		t.Run(name, func(t *testing.T) {
			p, want, x := stopInTheMiddle(t)
			harm(p)
			p.write("go", "")
			p.same("the run and an undisturbed one", p.outputs(x.succeeds().Results), want)
			p.remove("results")
			p.same("the next run and an undisturbed one", p.outputs(p.run().Results), want)
		})
	}
}

// A run's commands read its snapshot of their files. One stage has used that, and one is still to.
func TestADamagedSnapshotIsMadeAgain(t *testing.T) {
	const spec = `
stages:
  before: {use: command, files: [used.txt], run: cp used.txt out.txt, outputs: {out: out.txt}}
  wait:
    use: command
    inputs: {in: before}
    run: touch "$HOME/waiting"; sleep 0.01; until [ -e "$HOME/go" ]; do sleep 0.01; done; echo 1 > out.txt
    outputs: {out: out.txt}
  after: {use: command, inputs: {in: wait}, files: [unused.txt], run: cp unused.txt out.bin, outputs: {out: out.bin}}`
	for name, harm := range harms {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, spec)
			p.write("used.txt", "1234")
			p.write("unused.txt", "5678")
			x := p.startRun()
			p.await("waiting")
			copies := p.glob("cache/runs/*/*/*used.txt")
			if len(copies) != 2 {
				t.Fatalf("the snapshots are %v", copies)
			}
			for _, copied := range copies {
				harm(p, copied)
			}
			p.write("go", "")
			files := p.outputs(x.succeeds().Results)
			got := []string{files["files/used.txt"], files["files/unused.txt"], files["after/out.bin"]}
			if !slices.Equal(got, []string{"1234", "5678", "5678"}) {
				t.Errorf("the version has %q", got)
			}
		})
	}
}

func TestTheCacheMayBeDeletedAtAnyMoment(t *testing.T) {
	p := newProject(t, mixedSweep)
	want := p.outputs(p.run().Results)
	for round := range rounds(30) {
		p.remove("cache")
		p.remove("results")
		x := p.startRun()
		p.awaitSeveral(1+round%10, "cache/entries/*/*")
		p.must(os.Rename(p.path("cache"), p.path(fmt.Sprint("deleted", round))))
		p.same("the run and an undisturbed one", p.outputs(x.succeeds().Results), want)
	}
}

func TestGCSparesARunningSweep(t *testing.T) {
	p, want, x := stopInTheMiddle(t)
	p.start("gc", "--max-size", "0").exits(0, "Removed 0 of")
	p.write("go", "")
	p.same("the run and an undisturbed one", p.outputs(x.succeeds().Results), want)
	p.hasRun("first middle last")

	p.start("gc", "--max-size", "0").exits(0)
	if left := p.files("cache"); len(left) > 0 {
		t.Errorf("gc left %v", slices.Collect(maps.Keys(left)))
	}
	if again := p.run("--results", "elsewhere"); again.Ran != 3 {
		t.Errorf("after gc, and without a version to supply the cache: %+v", again)
	}
	if again := p.run(); again.Written {
		t.Errorf("what was computed again is another version: %+v", again)
	}
}

func TestGCAtAnyMoment(t *testing.T) {
	p := newProject(t, mixedSweep)
	want := p.outputs(p.run().Results)
	for range rounds(10) {
		p.remove("results")
		x := p.startRun()
		for range 4 {
			p.start("gc", "--max-size", "0").exits(0)
		}
		p.same("the run and an undisturbed one", p.outputs(x.succeeds().Results), want)
	}
}

func TestEntriesWithoutTheirValues(t *testing.T) {
	p := newProject(t, mixedSweep)
	want := p.outputs(p.run().Results)
	p.remove("cache/values")
	p.remove("results")
	p.same("the run and an undisturbed one", p.outputs(p.run().Results), want)
}

func TestVerifyNamesEachDamagedFile(t *testing.T) {
	p := newProject(t, strings.Replace(mixedSweep, "${1..4}", "[1]", 1))
	version := p.run().Results
	for name, content := range p.files(version) {
		for _, apply := range harms {
			apply(p, filepath.Join(version, name))
			p.start("verify", "spec").exits(1, name)
			p.write(filepath.Join(version, name), content)
		}
	}
	p.start("verify", "spec").exits(0, "is verified")
}
