package slice

import (
	"cmp"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestLeadersAreTheFirstOfAllInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		leaders := Leaders[int]{Keep: rapid.IntRange(0, 200).Draw(t, "keep"), Compare: cmp.Compare[int]}
		for range 2 {
			items := rapid.SliceOfN(rapid.IntRange(0, 99), rapid.IntRange(0, 300).Draw(t, "least"), 300).Draw(t, "items")
			for _, item := range items {
				leaders.Offer(item)
			}
			slices.Sort(items)
			if got, want := leaders.Sorted(), items[:min(leaders.Keep, len(items))]; !slices.Equal(got, want) {
				t.Fatalf("got %v, want %v", got, want)
			}
			leaders.Reset()
		}
	})
}
