package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// runnerLayers are the runner's packages, from the top down, as in docs/architecture.md.
var runnerLayers = [][]string{
	{"cli"},
	{"runner"},
	{"slurm", "live"},
	{"compare", "reference"},
	{"publish", "report", "diff"},
	{"engine"},
	{"results"},
	{"plan"},
	{"spec"},
	{"cache"},
	{"store", "graph"},
	{"machine", "eval", "diag", "sched", "wire", "reads", "logs", "search"},
	{"atomicfile"},
	{"digest", "progress"},
}

func layerOf(pkg string) int {
	return slices.IndexFunc(runnerLayers, func(layer []string) bool { return slices.Contains(layer, path.Base(pkg)) })
}

func within(pkg, folder string) bool { return pkg == folder || strings.HasPrefix(pkg, folder+"/") }

// brokenRule returns the rule that forbids one package of the module to import another, or "".
func brokenRule(from, to string) string {
	contract := to == "stages" || to == "stages/driver"
	shared := contract || to == "stages/draw" || within(to, "stages/internal")
	var rule string
	var kept bool
	switch {
	case within(from, "runner") && within(to, "runner"):
		rule = "imports point down runnerLayers, where every package has a place"
		kept = 0 <= layerOf(from) && layerOf(from) < layerOf(to)
	case within(from, "runner"):
		rule = "the runner knows the contract, and names no stage"
		kept = contract || from == "runner/cli" && to == "specs"
	case from == "specs":
		rule = "specs only holds files"
	case from == "stages/builtin", from == "stages/apply":
		// These are the list of all stages, and the one that takes any study's model.
		rule = "stages know nothing of the runner"
		kept = within(to, "stages")
	case from == "stages/driver":
		rule = "stages imports driver, which imports nothing of xp"
	case from == "stages", from == "stages/draw", from == "stages/stagetest", within(from, "stages/internal"):
		rule = "what families share knows no family, and nothing of the runner"
		kept = shared
	case within(from, "stages"):
		family := strings.Join(strings.Split(from, "/")[:2], "/")
		rule = "a family knows no other, and nothing of the runner"
		kept = shared || within(to, family)
	default:
		kept = true
	}
	if kept {
		return ""
	}
	return rule
}

func TestImportsRunOneWay(t *testing.T) {
	const module, root = "github.com/xp/xp/", "../.."
	imports := 0
	visit := func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(root, name), nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			if to, own := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module); own {
				imports++
				if rule := brokenRule(path.Dir(name), to); rule != "" {
					t.Errorf("%s imports %s, but %s", name, to, rule)
				}
			}
		}
		return nil
	}
	for _, folder := range []string{"runner", "specs", "stages"} {
		if err := fs.WalkDir(os.DirFS(root), folder, visit); err != nil {
			t.Fatal(err)
		}
	}
	if imports == 0 {
		t.Errorf("nothing imports a package of %s", module)
	}
}
