package reference

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"gopkg.in/yaml.v3"

	"github.com/xp/xp/stages/builtin"
)

// validator goes through JSON, as an editor would get the schema.
func validator(t *testing.T) func(spec []byte) error {
	text, err := json.Marshal(Schema(builtin.Stages()))
	if err != nil {
		t.Fatal(err)
	}
	var read jsonschema.Schema
	if err := json.Unmarshal(text, &read); err != nil {
		t.Fatal(err)
	}
	resolved, err := read.Resolve(&jsonschema.ResolveOptions{ValidateDefaults: true})
	if err != nil {
		t.Fatal(err)
	}
	return func(spec []byte) error {
		var data any
		if err := yaml.Unmarshal(spec, &data); err != nil {
			t.Fatal(err)
		}
		return resolved.Validate(data)
	}
}

func TestSchemaTakesEveryShippedSpec(t *testing.T) {
	validate, shipped, count := validator(t), os.DirFS("../../../specs"), 0
	err := fs.WalkDir(shipped, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(name) != ".yaml" {
			return err
		}
		spec, err := fs.ReadFile(shipped, name)
		if count++; err == nil {
			if err := validate(spec); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
		return err
	})
	if err != nil || count == 0 {
		t.Errorf("read %d specs: %v", count, err)
	}
}

func TestSchemaTellsRightFromWrong(t *testing.T) {
	validate := validator(t)
	for right, wrong := range map[string]string{
		"title: a":                                      "titel: a",
		"xp: 1":                                         "xp: 2",
		"stages: {a: null}":                             "stages: [a]",
		"stages: {a: {use: select}}":                    "stages: {a: {use: selcet}}",
		"stages: {a: {every: 2}}":                       "stages: {a: {use: select, evry: 2}}",
		"summary: {a: {use: plot}}":                     "summary: {a: {use: plot, kind: pie}}",
		"metrics: {a: b.c}":                             "metrics: {a: [b]}",
		"sweep: {grid: {a: [1]}}":                       "sweep: {a: [1]}",
		"slurm: {partition: a}":                         "slurm: {queue: a}",
		"stages: {a: {use: select, every: 2}}":          "stages: {a: {use: select, every: 0}}",
		"stages: {a: {use: select, every: '${n}'}}":     "stages: {a: {use: select, every: n}}",
		"stages: {a: {use: select, every: null}}":       "stages: {a: {use: select, every: 2.5}}",
		"stages: {a: {resources: {cpus: 2}}}":           "stages: {a: {resources: {cores: 2}}}",
		"sweep: {random: {count: 2, a: {int: [1, 2]}}}": "sweep: {random: {count: 2, a: {normal: [1, 2]}}}",
	} {
		if err := validate([]byte(right)); err != nil {
			t.Errorf("%s is refused: %v", right, err)
		}
		if validate([]byte(wrong)) == nil {
			t.Errorf("%s is taken", wrong)
		}
	}
}

func TestEveryBuiltInStageIsDescribed(t *testing.T) {
	for _, kind := range builtin.Stages() {
		for _, section := range Describe(kind).Sections() {
			for _, item := range section.Value {
				if item.Doc == "" || item.Type == "" && item.Name != "…" {
					t.Errorf("%s.%s has no doc or no type", kind.Name, item.Name)
				}
			}
		}
	}
}
