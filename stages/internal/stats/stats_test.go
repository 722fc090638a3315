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

// The first six values are those of R's p.adjust.
func TestHolm(t *testing.T) {
	for want, ps := range map[string][]float64{
		"[0.05 0.12 0.12 0.03 1 1]": {0.01, 0.04, 0.03, 0.005, 0.6, 0.7},
		"[NaN 0.02]":                {math.NaN(), 0.01},
	} {
		if got := fmt.Sprintf("%.6g", Holm(ps)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestGroupMatchesAPlainSearch(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		cell := rapid.SampledFrom([]any{nil, math.NaN(), 1, 1.0, 0, -3, 9, 1.0000001, "1", "", true, math.Inf(1)})
		rows := rapid.SliceOf(rapid.SliceOfN(cell, 3, 3)).Draw(r, "rows")
		columns := []int{2, 0, 1}[:rapid.IntRange(0, 3).Draw(r, "columns")]
		var keys []string
		want := [][]int{}
		for i, row := range rows {
			key := ""
			for _, c := range columns {
				key += fmt.Sprintf("%#v;", row[c])
			}
			if !slices.Contains(keys, key) {
				keys, want = append(keys, key), append(want, nil)
			}
			g := slices.Index(keys, key)
			want[g] = append(want[g], i)
		}
		groups, err := GroupAll(t.Context(), stages.NewWork(1), stages.NewTable(make([]string, 3), rows), columns)
		got := [][]int{}
		for group := range groups.Len() {
			got = append(got, nil)
			for _, row := range groups.Rows(group) {
				got[group] = append(got[group], int(row))
			}
		}
		if err != nil || !reflect.DeepEqual(got, want) {
			r.Fatalf("got %v, want %v", got, want)
		}
	})
}
