package stats

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/xp/xp/stages"
)

func TestDescribe(t *testing.T) {
	for _, c := range []struct {
		values   []float64
		mean, sd float64
	}{
		{[]float64{7}, 7, 0},
		{[]float64{0.1, 0.1, 0.1}, 0.1, 0},
		{[]float64{1, 2, 3}, 2, 1},
		{[]float64{1e15 + 1, 1e15 + 2, 1e15 + 3}, 1e15 + 2, 1},
		{[]float64{0x1p1022, 0x2p1022, 0x3p1022}, 0x2p1022, 0x1p1022},
		{[]float64{-0x1p-1070, -0x2p-1070, -0x3p-1070}, -0x2p-1070, 0x1p-1070},
	} {
		if got := Describe(c.values); got.Mean != c.mean || got.SD != c.sd {
			t.Errorf("%v: %+v, want a mean of %v and an sd of %v", c.values, got, c.mean, c.sd)
		}
	}
}

func TestCI95FollowsStudent(t *testing.T) {
	for n, want := range map[int]float64{2: 12.7062047, 3: 4.3026527, 5: 2.7764451, 30: 2.0452296, 1000: 1.9623415, 1_000_000: 1.9599664} {
		if got := (Sample{N: n, SD: math.Sqrt(float64(n))}).CI95(); math.Abs(got-want) > 1e-7 {
			t.Errorf("n = %d: t is %v, want %v", n, got, want)
		}
	}
}

func TestGroupMatchesAPlainSearch(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		cell := rapid.SampledFrom([]any{nil, math.NaN(), 1, 1.0, 1.0000001, "1", "", true, math.Inf(1)})
		rows := rapid.SliceOf(rapid.SliceOfN(cell, 3, 3)).Draw(r, "rows")
		columns := []int{2, 0, 1}[:rapid.IntRange(0, 3).Draw(r, "columns")]
		var keys []string
		want := [][]int{}
		for i, row := range rows {
			key := ""
			for _, c := range columns {
				text := fmt.Sprintf("%#v;", row[c])
				if text == "NaN;" {
					text = "<nil>;"
				}
				key += text
			}
			if !slices.Contains(keys, key) {
				keys, want = append(keys, key), append(want, nil)
			}
			g := slices.Index(keys, key)
			want[g] = append(want[g], i)
		}
		if got := Group(stages.NewTable(make([]string, 3), rows), columns); !reflect.DeepEqual(got, want) {
			r.Fatalf("got %v, want %v", got, want)
		}
	})
}
