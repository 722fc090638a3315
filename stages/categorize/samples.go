package categorize

import (
	"fmt"
	"math"
	"slices"

	"github.com/xp/xp/stages"
)

// samples is labelled vectors: images, or the rows of an array.
type samples struct {
	pooling
	count  int
	vector vectors
	labels stages.Labels
}

// samplesOf reads the input of that name.
func samplesOf(name string, value stages.Value) (samples, error) {
	var s samples
	switch v := value.(type) {
	case *stages.Images:
		s = samples{poolingOf(v), v.Count, func(buffer *[]float64, i int) []float64 { return v.ReadFloats(buffer, i, i+1) }, v.Labels()}
	case *stages.Array:
		s = samples{pooling{height: 1, width: v.Columns}, v.Rows, v.Row, v.Labels}
		if i := max(firstUnusable(v.Singles), firstUnusable(v.Doubles)); i >= 0 {
			row := i / v.Columns
			return s, stages.BadSetting(name, "row %d of %s holds %g; features must be finite and not negative", row, name, v.At(row, i%v.Columns))
		}
	}
	switch {
	case s.count == 0 || s.size() == 0:
		return s, stages.BadSetting(name, "%s is empty; classify needs at least one labelled image there", name)
	case !s.labels.Given():
		return s, stages.BadSetting(name, "%s has no labels; give its dataset some with `labels`, or with a subfolder for each", name)
	}
	return s, nil
}

func firstUnusable[T float32 | float64](values []T) int {
	for i, value := range values {
		if !(value >= 0 && value <= math.MaxFloat32) {
			return i
		}
	}
	return -1
}

// describe says what each sample is, for messages.
func (s samples) describe() string {
	if s.height == 1 {
		return fmt.Sprintf("rows of %d numbers", s.width)
	}
	return fmt.Sprintf("images of %d×%d", s.height, s.width)
}

// classes is the labels that occur in some samples, in order. A class is a position in it.
type classes []any

// classesOf goes by what labels mean, since two datasets may give one word different codes.
func classesOf(sets ...samples) classes {
	var all classes
	for _, set := range sets {
		for _, code := range slices.Compact(slices.Sorted(slices.Values(set.labels.Codes))) {
			all = append(all, set.labels.Meaning(code))
		}
	}
	slices.SortStableFunc(all, stages.CompareCells)
	return slices.Compact(all)
}

// of returns each sample's class.
func (c classes) of(set samples) []int {
	places := make(map[any]int, len(c))
	for class, label := range c {
		places[label] = class
	}
	found := make([]int, set.count)
	for i := range found {
		found[i] = places[set.labels.Cell(i)]
	}
	return found
}
