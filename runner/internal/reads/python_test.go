package reads

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/xp/xp/stages/driver"
)

// An import or a scan stats or opens the standard library, or loads a module. Whatever else a program does, and
// whatever Python did before, a listing that is followed by none of those is the program's own.
func TestAListingAloneCountsWhateverCameBefore(t *testing.T) {
	w := newWorld(t)
	folders := []string{"a", "b", "c", "a/package", "lib/python3.12", "lib/python3.12/site-packages"}
	others := []string{"lib/python312.zip", "lib", "a/package/__init__.so", "lib/python3.12/site-packages/p.pth"}
	for _, folder := range folders {
		w.write(folder+"/module.py", "")
		others = append(others, folder+"/module.py", folder+"/__pycache__/module.cpython-312.pyc")
		others = append(others, folder+"/one-1.dist-info/METADATA")
	}
	w.write("a/package/__init__.py", "")
	w.write("lib/python3.12/site-packages/p.pth", w.path("c"))
	w.write("note", "")

	rapid.Check(t, func(t *rapid.T) {
		c := w.begin(driver.Scope{}).do(driver.OpStat, "a/module.py")
		for range rapid.IntRange(0, 60).Draw(t, "visits") {
			isFolder := rapid.IntRange(0, 3).Draw(t, "sort") > 0
			paths, last := others, driver.OpRead
			if isFolder {
				paths, last = folders, driver.OpList
			}
			path := rapid.SampledFrom(paths).Draw(t, "path")
			for range rapid.IntRange(0, 3).Draw(t, "stats") {
				c.do(driver.OpStat, path)
			}
			if rapid.Bool().Draw(t, "opened") {
				c.do(last, path)
			}
		}
		c.do(driver.OpRead, "note")
		for range rapid.IntRange(0, 3).Draw(t, "checks") {
			c.do(driver.OpStat, "b")
		}
		c.do(driver.OpProbe, "b").do(driver.OpList, "b")
		if _, counts := statesOf(c.set())[question{kindFolder, w.path("b")}]; !counts {
			t.Fatal("the listing does not count")
		}
	})
}

func TestImportsAreFoundInAllTheirForms(t *testing.T) {
	const code = "\ufeff" + `import marked
"""A note (which never closes
import os, a.b as c
from .. import up
from pack import (  # noqa: F401 (unused)
    one,  # the first (of two)
    # gone,
    two,
)
from tight import(three)
from long import four, \
    five
x = 1  # a comment does not go on \
from.near import*
from .import sibling
from données import 模型
import sys as σ, after
from wide . apart import six; import far . off
import_module(name="named")
def later():
    import optional
    return find_spec("sought")
`
	want := []importedName{
		{"named", false}, {"sought", false}, {"marked", true}, {"os", true}, {"a.b", true}, {"..up", true},
		{"pack.one", true}, {"pack.two", true}, {"tight.three", true}, {"long.four", true}, {"long.five", true},
		{".near.*", true}, {".sibling", true}, {"données.模型", true}, {"sys", true}, {"after", true},
		{"wide.apart.six", true}, {"far.off", false}, {"optional", false},
	}
	for _, lineEnd := range []string{"\n", "\r\n", "\r"} {
		if got := importsIn(strings.ReplaceAll(code, "\n", lineEnd)); !slices.Equal(got, want) {
			t.Errorf("with %q: got %v, want %v", lineEnd, got, want)
		}
	}
}
