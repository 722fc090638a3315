package builtin_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/xp/xp/runner"
	"github.com/xp/xp/stages/builtin"
	"github.com/xp/xp/stages/driver"
)

type settings = map[string]any

// needs holds the settings that a stage cannot run without. A stage that lacks its line here fails the tests.
var needs = map[string]settings{
	"dataset":           {"path": "images.csv"},
	"regions":           {"height": 1, "width": 1},
	"ngrams":            {"height": 1, "width": 1},
	"resize":            {"height": 3, "width": 2},
	"bucket":            {"levels": 2},
	"blur":              {"sigma": 1},
	"edges":             {"sigma": 1, "gain": 2},
	"plot":              {"x": "round", "y": "alignment"},
	"compare":           {"by": "rank", "value": "alignment", "baseline": 1},
	"command":           {"run": "exit 0"},
	"categorize":        {"threshold": 0.5},
	"phi":               {"check_background": false},
	"permute":           {"order": "transpose"},
	"symmetries":        {"despite_noise": true},
	"shifts":            {"height": 1, "width": 1},
	"density":           {"steps": 20},
	"local-templates":   {"elements": 2, "orientations": 4, "scale": 0.3},
	"template":          {"elements": 2, "orientations": 4, "scale": 0.3},
	"scenes":            {"height": 5, "width": 4},
	"cluster-templates": {"clusters": 2, "elements": 2, "orientations": 4, "scale": 0.3},
}

// load checks a spec with those stages, which may also be of the tests' own kinds.
func load(t *testing.T, all map[string]settings) *runner.Experiment {
	t.Helper()
	folder := t.TempDir()
	text, err := json.Marshal(settings{"stages": all})
	if err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string][]byte{"spec.yaml": text, "images.csv": []byte("2,0,0,0,255\n1,0,255,0,0\n")} {
		if err := os.WriteFile(filepath.Join(folder, name), content, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	x, err := runner.Load(filepath.Join(folder, "spec.yaml"), runner.Options{
		Stages: append(builtin.Stages(), source,
			inspect), Results: filepath.Join(folder, "results"), Cache: filepath.Join(folder, "cache"),
	})
	if err != nil {
		t.Fatal(err)
	}
	return x
}

func TestEverythingHasADoc(t *testing.T) {
	for _, kind := range builtin.Stages() {
		docs := map[string]string{"the stage": kind.Doc}
		for _, field := range kind.Fields() {
			docs["the field "+field.Name] = field.Doc
		}
		for _, output := range kind.Outputs() {
			docs["the output "+output.Name] = output.Doc
		}
		for what, doc := range docs {
			if doc == "" {
				t.Errorf("%s: %s has no doc", kind.Name, what)
			}
		}
	}
}

// The runner holds a default to its field's form and range, as it does what a spec says.
func TestEveryDefaultIsValid(t *testing.T) {
	for _, kind := range builtin.Stages() {
		all := map[string]settings{}
		all["subject"] = wire(t, all, kind, func(driver.Field) sample { return sample{Name: ordinary, Levels: 2} })
		for _, field := range kind.Fields() {
			if field.Default != "" {
				delete(all["subject"], field.Name)
			}
		}
		load(t, all)
	}
}
