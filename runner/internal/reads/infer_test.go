package reads

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/xp/xp/stages/driver"
)

func TestPathsAreFoundInWords(t *testing.T) {
	for _, word := range []string{
		"@/d/x.csv",
		"@/d",
		"~/d/x.csv",
		"--data=@/d/x.csv",
		"@/d/*.csv",
		`{"data": ["@/d/x.csv"]}`,
		`cat $HOME/d/x.csv|wc`,
		`python -c "open('@/d/x.csv')"`,
		"/nowhere:@/d",
	} {
		w := newWorld(t)
		w.write("home/d/x.csv", "1")
		word = strings.ReplaceAll(word, "@", w.path("home"))
		set := w.begin(driver.Scope{Unwatch: true, Words: []string{word}}).set()
		w.write("home/d.txt", "")
		w.want(set)
		w.write("home/d/x.csv", "2")
		if set.Method() != "inferred" || len(w.checker().Changes(set)) == 0 {
			t.Errorf("%s: an edit went unnoticed by\n%s", word, set.Encode())
		}
	}
}

func TestAnInferredSetHasProgramsAndPathsThatAreMissing(t *testing.T) {
	w := newWorld(t)
	w.write("bin2/tool", "#!"+w.path("env")+" helper\n")
	w.write("bin2/helper", "#!")
	w.write("env", "#!")
	w.write("out/old", "")
	words := []string{"/", w.path("later on"), w.path("made"), w.path("out")}
	written := []string{w.path("out/log")}
	c := w.begin(driver.Scope{Unwatch: true, Programs: []string{"tool"}, Words: words, Written: written})
	w.write("made", "1")
	w.write("out/log", "1")
	set := c.set()
	w.write("made", "2")
	w.write("out/log", "2")
	w.want(set)
	w.write("bin2/helper", "#!2")
	w.write("bin1/tool", "#!")
	w.write("later on", "")
	w.want(set, "tool is now bin1/tool", "bin2/helper changed", "later on is new")
}

func TestWorkThatIsHandedOverIsInferredToo(t *testing.T) {
	w := newWorld(t)
	w.write("seen", "1")
	w.write("named", "1")
	scope := driver.Scope{Programs: []string{"srun"}, Words: []string{w.path("named")}}
	set := w.begin(scope).do(driver.OpRead, "seen").set()
	w.write("seen", "2")
	w.write("named", "2")
	w.want(set, "seen changed", "named changed")
	if set.Method() != "inferred" {
		t.Error("the set claims to be whole")
	}
}

func TestALibraryFolderCountsByItsCode(t *testing.T) {
	w := newWorld(t)
	w.write("bin1/python3", fmt.Sprintf("#!/bin/sh\necho %s%s\n", answerMark, w.path("project")))
	for _, name := range []string{"lib/__init__.py", "lib/table.json", "src/deep/a.py", "data/a.csv", "notes.md"} {
		w.write("project/"+name, "1")
	}
	set := w.begin(driver.Scope{Unwatch: true, Programs: []string{"python3"}}).set()
	for _, name := range []string{"lib/__pycache__/a.pyc", "data/b.csv", "notes.md"} {
		w.write("project/"+name, "2")
	}
	w.want(set)
	for _, name := range []string{"lib/table.json", "src/deep/a.py", "new.py"} {
		w.write("project/"+name, "2")
	}
	w.want(set, "lib changed", "src/deep/a.py changed", ". has gained or lost a module or package")
}

func TestAFileURIStandsForItsPathAndSpoilsNoOther(t *testing.T) {
	for word, want := range map[string][]string{
		`connect("file:///a.db?mode=ro&cache=shared")`: {"/a.db"},
		"file:/a.db?mode=ro,/b.csv":                    {"/a.db", "/b.csv"},
		"--in=/data/train-file:/b.csv":                 {"/data/train-file", "/b.csv"},
	} {
		for _, path := range want {
			if pieces := piecesOf(word); !slices.Contains(pieces, path) {
				t.Errorf("%s has the pieces %q, without %s", word, pieces, path)
			}
		}
	}
}
