package tuples

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/data"
	"github.com/xp/xp/stages/internal/kernel"
	"github.com/xp/xp/stages/internal/slice"
	"github.com/xp/xp/stages/internal/testimages"
	"github.com/xp/xp/stages/stagetest"
)

// plainSum adds up a term for the count of each state of some columns.
func plainSum(rows [][]any, columns []int, term func(count float64) float64) (sum float64) {
	counts := map[string]float64{}
	for _, row := range rows {
		counts[fmt.Sprintf("%#v", slice.Pick(row, columns))]++
	}
	for _, count := range counts {
		sum += term(count)
	}
	return sum
}

type plainTuple struct {
	columns []int
	cost    float64 // the entropy, or minus the alignment
}

// plainTableSearch is the method as it is stated, in floats. A target is the last column.
func plainTableSearch(in tuplesIn) (found []plainTuple) {
	rows := in.Table.AllRows()
	volume := func(columns []int) float64 {
		product := 1.0
		for _, c := range columns {
			product *= plainSum(rows, []int{c}, func(float64) float64 { return 1 })
		}
		return product
	}
	target := len(in.Table.Columns) - 1
	cost := func(columns []int) float64 {
		if in.Target == "" {
			return plainSum(in.Shuffled.(*stages.Table).AllRows(), columns, logFactorial) - plainSum(
				rows,
				columns,
				logFactorial,
			)
		}
		surprise := func(count float64) float64 { return -count / float64(len(rows)) * math.Log(count/float64(len(rows))) }
		return plainSum(rows, append([]int{target}, columns...), surprise) - plainSum(rows, columns, surprise)
	}
	best := func(tuples []plainTuple, count int) []plainTuple {
		slices.SortFunc(tuples, func(a, b plainTuple) int {
			switch {
			case math.Abs(a.cost-b.cost) > 1e-10:
				return cmp.Compare(a.cost, b.cost)
			case in.Target != "" && len(a.columns) != len(b.columns):
				return len(a.columns) - len(b.columns)
			}
			return slices.Compare(a.columns, b.columns)
		})
		return tuples[:min(count, len(tuples))]
	}

	free := slices.DeleteFunc(slice.UpTo(target+1),
		func(c int) bool { return volume([]int{c}) < 2 || in.Target != "" && c == target })
	for range in.Rounds {
		var kept []plainTuple
		for beam, size := []plainTuple{{}}, 1; len(beam) > 0; size++ {
			grown := map[string]plainTuple{}
			for _, parent := range beam {
				for _, c := range free {
					columns := slices.Sorted(slices.Values(append([]int{c}, parent.columns...)))
					if !slices.Contains(parent.columns, c) && volume(columns) <= float64(in.MaxVolume) {
						grown[fmt.Sprint(columns)] = plainTuple{columns, cost(columns)}
					}
				}
			}
			beam = slices.Collect(maps.Values(grown))
			if size > 1 || in.Target != "" {
				beam = best(beam, in.Beam)
				kept = append(kept, beam...)
			}
		}
		if len(kept) == 0 {
			break
		}
		found = append(found, best(kept, in.Keep)...)
		free = slices.DeleteFunc(free, func(c int) bool { return slices.Contains(kept[0].columns, c) })
	}
	return found
}

// anyTable draws columns that depend on each other, of words, numbers and empty cells, each with levels of its own.
func anyTable(t *rapid.T) *stages.Table {
	shape := stages.Shape{Count: rapid.SampledFrom([]int{5, 40, 700}).Draw(t, "rows"), Height: 1, Levels: 6}
	shape.Width = rapid.IntRange(3, 6).Draw(t, "columns")
	images, _ := randomSample(shape, rapid.Uint64().Draw(t, "seed"))
	values := []any{"no", nil, 7, "dark red", -1, true}
	rows := make([][]any, shape.Count)
	var names []string
	for c := range shape.Width {
		names = append(names, fmt.Sprint("c", c))
		levels := rapid.IntRange(2, 6).Draw(t, "levels")
		for i := range rows {
			rows[i] = append(rows[i], values[int(images.At(i, 0, c))%levels])
		}
	}
	return stages.NewTable(names, rows)
}

func shuffledTable(t stagetest.T, table *stages.Table) stages.Value {
	values, err := stagetest.Call(t, data.Shuffle, arguments{"table": table, "seed": 1})
	stagetest.Must(t, err)
	return values["table"]
}

func TestSearchOfATableEqualsPlainSearch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		in := tuplesIn{
			Table: anyTable(t), MaxVolume: rapid.IntRange(4, 200).Draw(t, "volume"),
			Beam: rapid.IntRange(1, 3).Draw(t, "beam"), Keep: 6, Rounds: rapid.IntRange(1, 3).Draw(t, "rounds"),
		}
		names := in.Table.Names()
		if rapid.Bool().Draw(t, "target") {
			in.Target = names[len(names)-1]
		} else {
			in.Shuffled = shuffledTable(t, in.Table)
		}
		want := plainTableSearch(in)
		kernel.OnEachPath(func(path kernel.Path) {
			out, err := findTuples(t.Context(), stages.NewWork(3), in)
			if err != nil && (len(want) > 0 || !strings.Contains(err.Error(), "allows no")) {
				t.Fatal(err)
			}
			got, sign := out.Tuples.Table(), -1.0
			if out.WithTarget != nil {
				got, sign = out.WithTarget["tuples"].(*stages.Table), 1
			}
			if !slices.EqualFunc(got.AllRows(), want, func(row []any, w plainTuple) bool {
				return row[4] == strings.Join(slice.Pick(names, w.columns), " ") &&
					math.Abs(sign*row[2].(float64)-w.cost) < 1e-8
			}) {
				t.Fatalf("%v: got %v\nwant %v", path, got.AllRows(), want)
			}
		})
	})
}

// The values are from "Predicting digit without modelling" (greenlake.co.uk).
func TestPublishedEntropies(t *testing.T) {
	some := stagetest.Prepare(t, data.Select, testimages.MNIST(t, "train"), arguments{"every": 8})
	sample := stagetest.Prepare(t, data.Bucket, some, arguments{"levels": 2})
	out := stagetest.Run(t, findTuples,
		tuplesIn{Images: sample, Target: "label", MaxVolume: 2, Beam: 5, Keep: 5, Rounds: 1})
	want := []targetRow{
		{
			1,
			1,
			2.106715914339,
			1,
			"<13,15>",
		}, {1, 2, 2.112306029782, 1, "<14,15>"}, {1, 3, 2.133257770531, 1, "<15,15>"},
		{1, 4, 2.134076004038, 1, "<22,10>"}, {1, 5, 2.136893962468, 1, "<20,11>"},
	}
	got, err := stages.RowsOf[targetRow](out.WithTarget["tuples"].(*stages.Table))
	alike := func(a, b targetRow) bool { return a.Pixels == b.Pixels && math.Abs(a.Entropy-b.Entropy) < 1e-11 }
	if err != nil || !slices.EqualFunc(got, want, alike) {
		t.Errorf("got %v, %v\nwant %v", got, err, want)
	}
}

func TestStatesOfATable(t *testing.T) {
	table := stages.NewTable([]string{"hair colour", "weight", "eyes"}, [][]any{
		{"dark red", 61.5, nil}, {"fair", 70.1, "blue"}, {"dark red", 80, nil},
	})
	in := tuplesIn{Table: table, Shuffled: shuffledTable(t, table), MaxVolume: 4, Beam: 1, Keep: 1, Rounds: 1}
	if _, err := findTuples(t.Context(), stages.NewWork(1), in); err == nil ||
		!strings.Contains(err.Error(), "weight holds 61.5") {
		t.Errorf("got %v, want a refusal of the weights", err)
	}
	in.Columns = []string{"eyes", "hair colour"}
	found := stagetest.Run(t, findTuples, in).Tuples
	states := stagetest.Run(t, listStates, statesIn{Table: table, Tuples: found.Table(), Top: 1}).States
	if found[0].Pixels != `"hair colour" eyes` || states[0].State != `"dark red" ""` || states[0].Count != 2 {
		t.Errorf("got the tuples %v and the states %v", found, states)
	}
}
