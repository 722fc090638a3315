package builtin_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/builtin"
	"github.com/xp/xp/stages/driver"
)

const ordinary = "ordinary"

var shapes = map[string]stages.Shape{
	ordinary: {Count: 40, Height: 3, Width: 3},
	"empty":  {Count: 0, Height: 3, Width: 3},
	"single": {Count: 1, Height: 3, Width: 3},
	"black":  {Count: 40, Height: 3, Width: 3},
	"white":  {Count: 40, Height: 3, Width: 3},
	"dots":   {Count: 40, Height: 1, Width: 1},
	"dot":    {Count: 1, Height: 1, Width: 1},
}

// zooms enlarges the images for the stages that refuse small ones.
var zooms = map[string]int{
	"local-templates":   6,
	"representatives":   6,
	"cluster-templates": 6,
	"sketches":          6,
	"template":          6,
	"detect":            6,
}

// sample says which input the source stage gives.
type sample struct {
	Name   string `xp:"name"`
	Levels int    `xp:"levels"`
	Zoom   int    `xp:"zoom"`
}

type tupleRow struct {
	Round     int     `xp:"round"`
	Rank      int     `xp:"rank"`
	Alignment float64 `xp:"alignment"`
	Pixels    string  `xp:"pixels"`
}

type sourceOut struct {
	Images *stages.Images        `xp:"images"`
	Table  stages.Rows[tupleRow] `xp:"table"`
}

var source = stages.Define("source", "", func(_ context.Context, _ *stages.Work, in sample) (sourceOut, error) {
	shape, random := shapes[in.Name], rand.New(rand.NewPCG(1, 2))
	shape.Levels = in.Levels
	if shape.Size() > 1 {
		shape.Height, shape.Width = in.Zoom*shape.Height, in.Zoom*shape.Width
	}
	level := func() int { return random.IntN(in.Levels) }
	if flat, blank := map[string]int{"black": 0, "white": in.Levels - 1}[in.Name]; blank {
		level = func() int { return flat }
	}
	pixels, labels, rows := make([]uint8, shape.Count*shape.Size()), make([]int32, shape.Count), stages.Rows[tupleRow]{}
	for i := range pixels {
		pixels[i] = uint8(level())
	}
	for i := range labels {
		labels[i], rows = int32(i%2), append(rows, tupleRow{1, i + 1, float64(level()), "<1,1>"})
	}
	return sourceOut{stages.NewImages(shape, pixels).WithLabels(stages.Labels{Codes: labels}, nil), rows}, nil
})

type inspectIn struct {
	Value stages.Value `xp:"value"`
}

// inspect fails if a value holds a number that is not finite.
var inspect = stages.Define("inspect", "", func(_ context.Context, _ *stages.Work, in inspectIn) (struct{}, error) {
	var numbers []float64
	view, err := in.Value.View()
	switch value := in.Value.(type) {
	case *stages.Images:
		numbers = value.ReadFloats(new([]float64), 0, value.Count)
	case *stages.Array:
		for row := range value.Rows {
			numbers = append(numbers, value.Row(new([]float64), row)...)
		}
	case *stages.Figure:
		for _, picture := range value.Pictures {
			view = fmt.Sprint(view, " ", picture.Caption, " ", string(picture.SVG))
		}
	}
	if notFinite.MatchString(fmt.Sprint(view)) ||
		slices.ContainsFunc(numbers, func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }) {
		err = errors.New("it holds NaN or an infinity")
	}
	return struct{}{}, err
})

var (
	notFinite = regexp.MustCompile(`[\s:\[,(-](NaN|\+?Inf)\b[^+/]|^[+-]?(NaN|Inf)$`)
	unsound   = regexp.MustCompile(`panicked|NaN|\bInf\b|runtime error|%!`)
)

// usualInputs holds those that a stage is given although they are optional, besides images.
var usualInputs = map[string][]string{"density": {"test"}, "tuples": {"shuffled"}}

// wire returns a stage of that kind with what it needs, and adds to all the stages that its inputs name.
func wire(t *testing.T, all map[string]settings, kind *stages.Kind, input func(driver.Field) sample) settings {
	stage := settings{"use": kind.Name}
	maps.Copy(stage, needs[kind.Name])
	for _, field := range kind.Fields() {
		if field.Syntax.Leaf().Form != driver.InputForm ||
			!field.Required && !slices.Contains(usualInputs[kind.Name], field.Name) && field.Name != "images" {
			continue
		}
		given := input(field)
		name := fmt.Sprint(given.Name, given.Levels)
		all[name] = settings{
			"use":    "source",
			"name":   given.Name,
			"levels": given.Levels,
			"zoom":   max(1, zooms[kind.Name]),
			"save":   false,
		}
		switch accepts := field.Syntax.Leaf().Accepts; {
		case slices.Contains(accepts, "images"):
			stage[field.Name] = name + ".images"
		case slices.Contains(accepts, "table"):
			stage[field.Name] = name + ".table"
		case slices.Contains(accepts, "templates"):
			stage[field.Name], all[name+"_templates"] = name+"_templates.templates", settings{
				"use":    "local-templates",
				"images": name + ".images",
			}
			maps.Copy(all[name+"_templates"], needs["local-templates"])
		default:
			t.Fatalf("%s.%s takes %v, of which the test has none", kind.Name, field.Name, accepts)
		}
	}
	return stage
}

// goesWith holds the settings that another one needs.
var goesWith = map[string]settings{"plot.log_value": {"kind": "heatmap", "y": "rank", "value": "alignment"}}

// variants returns the stage as it is, and with each other choice and each switch turned on.
func variants(kind *stages.Kind, stage settings) []settings {
	list := []settings{stage}
	for _, field := range kind.Fields() {
		choices := []any{}
		for _, choice := range field.Syntax.Choices {
			choices = append(choices, choice)
		}
		if field.Syntax.Form == driver.BoolForm {
			choices = append(choices, true)
		}
		for _, choice := range choices {
			if variant := maps.Clone(stage); kind.Name != "dataset" && fmt.Sprint(choice) != field.Default &&
				stage[field.Name] == nil {
				variant[field.Name], list = choice, append(list, variant)
				maps.Copy(variant, goesWith[kind.Name+"."+field.Name])
			}
		}
	}
	return list
}

// Each stage gets each odd input on all its inputs at once, and on each alone. It must give finite numbers, or a
// sentence.
func TestEveryStageOnOddInput(t *testing.T) {
	for _, kind := range builtin.Stages() {
		t.Run(kind.Name, func(t *testing.T) {
			t.Parallel()
			all, seen := map[string]settings{}, map[string]bool{}
			var controls []string
			add := func(odd sample, only string) {
				stage := wire(t, all, kind, func(field driver.Field) sample {
					if only != "" && only != field.Name {
						return sample{Name: ordinary, Levels: odd.Levels}
					}
					return odd
				})
				for _, variant := range variants(kind, stage) {
					name := fmt.Sprint("case", len(seen))
					if seen[fmt.Sprint(variant)] {
						continue
					}
					seen[fmt.Sprint(variant)], all[name], variant["save"] = true, variant, false
					if odd.Name == ordinary {
						controls = append(controls, name)
					}
					for _, output := range kind.Outputs() {
						if kind.Name != "shuffle" || output.Name != "table" { // it is given images
							all[name+"_"+output.Name] = settings{"use": "inspect", "value": name + "." + output.Name}
						}
					}
				}
			}
			for _, levels := range []int{2, 256} {
				add(sample{Name: ordinary, Levels: levels}, "")
				for _, name := range slices.Sorted(maps.Keys(shapes)) {
					add(sample{Name: name, Levels: levels}, "")
					for _, field := range kind.Fields() {
						add(sample{Name: name, Levels: levels}, field.Name)
					}
				}
			}
			outcome, err := load(t, all).Run(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			point := outcome.Point(0)
			for _, complaint := range point.Errors {
				if unsound.MatchString(complaint) {
					t.Errorf("%s, for %v", complaint, all[regexp.MustCompile(`case\d+`).FindString(complaint)])
				}
			}
			succeeded := func(name string) bool {
				return !slices.ContainsFunc(point.Errors,
					func(text string) bool { return strings.HasPrefix(text, name+": ") })
			}
			if !slices.ContainsFunc(controls, succeeded) {
				t.Errorf("it fails on ordinary input too, so this shows nothing: %q",
					point.Errors[:min(3, len(point.Errors))])
			}
		})
	}
}
