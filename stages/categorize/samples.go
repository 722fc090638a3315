package categorize

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"sync/atomic"

	"github.com/xp/xp/stages"
)

// samples is labelled vectors: images, or the rows of an array.
type samples struct {
	pooling
	count  int
	vector vectors
	labels stages.Labels

	singles    []float32     // the vectors, one after another, if they are held in 32 bits
	negative   bool          // some entry is below 0
	categories *stages.Array // the array, if its entries name categories
}

// samplesOf reads the input of that name.
func samplesOf(ctx context.Context, w *stages.Work, name string, value stages.Value) (samples, error) {
	var s samples
	switch v := value.(type) {
	case *stages.Images:
		s = samples{pooling: poolingOf(v), count: v.Count, labels: v.Labels(), negative: hasNegative(v)}
		s.vector = func(buffer *[]float64, i int) []float64 { return v.ReadFloats(buffer, i, i+1) }
	case *stages.Array:
		s = samples{pooling: pooling{height: 1, width: v.Columns}, count: v.Rows, vector: v.Row, labels: v.Labels}
		var err error
		s.negative, err = inspect(ctx, w, name, v)
		if err != nil {
			return s, err
		}
		s.singles = v.Singles
		if v.Categorical {
			s.categories = v
		}
	}
	switch {
	case s.count == 0 || s.size() == 0:
		return s, stages.BadSetting(name, "%s is empty; classify needs at least one labelled image there", name)
	case !s.labels.Given():
		return s, stages.BadSetting(name,
			"%s has no labels; give its dataset some with `labels`, or with a subfolder for each", name)
	}
	return s, nil
}

// inspect looks through an array on w's threads. It refuses a value that is no number or too large.
func inspect(ctx context.Context, w *stages.Work, name string, array *stages.Array) (negative bool, err error) {
	const valuesInBlock = 64 << 10
	var anyNegative atomic.Bool
	rows := 1 + valuesInBlock/max(1, array.Columns)
	err = w.Each(ctx, array.Rows, rows, func(_, from, to int) error {
		var unusable int
		var negative bool
		if len(array.Singles) > 0 {
			unusable, negative = inspectValues(array.Singles[from*array.Columns : to*array.Columns])
		} else {
			unusable, negative = inspectValues(array.Doubles[from*array.Columns : to*array.Columns])
		}
		if negative {
			anyNegative.Store(true)
		}
		if unusable < 0 {
			return nil
		}
		row := from + unusable/array.Columns
		value := array.At(row, unusable%array.Columns)
		return stages.BadSetting(name, "row %d of %s holds %g; features must be finite", row, name, value)
	})
	return anyNegative.Load(), err
}

// inspectValues returns the position of the first value that is no number or too large, or −1, and whether any is
// negative. Once one is, it stops branching on signs, which cannot be foreseen.
func inspectValues[T float32 | float64](values []T) (unusable int, negative bool) {
	for i, value := range values {
		if !(value >= -math.MaxFloat32 && value <= math.MaxFloat32) {
			return i, negative
		}
		if !negative && value < 0 {
			negative = true
		}
	}
	return -1, negative
}

// comparableSets returns both sets as vectors without negative entries, in which more means more.
func comparableSets(train, test samples) (samples, samples, error) {
	switch {
	case test.height != train.height || test.width != train.width:
		return train, test, stages.BadSetting("test", "test has %s and train has %s; prepare both in the same way",
			test.describe(), train.describe())
	case (train.categories == nil) != (test.categories == nil):
		return train, test, stages.BadSetting("test",
			"only one of train and test holds states; prepare both in the same way")
	case train.categories != nil:
		known := categoriesIn(train.categories)
		return train.oneHot(known), test.oneHot(known), nil
	case train.negative || test.negative:
		return train.split(), test.split(), nil
	}
	return train, test, nil
}

// category is one value of one column.
type category struct {
	column int
	value  float64
}

// categoriesIn numbers the categories that occur in an array.
func categoriesIn(array *stages.Array) map[category]int {
	numbers := map[category]int{}
	for row := range array.Rows {
		for column := range array.Columns {
			c := category{column, array.At(row, column)}
			if _, seen := numbers[c]; !seen {
				numbers[c] = len(numbers)
			}
		}
	}
	return numbers
}

// oneHot returns the samples with an entry for each known category, which is 1 where they have it.
func (s samples) oneHot(known map[category]int) samples {
	array := s.categories
	s.width = len(known)
	s.singles = nil
	s.vector = func(buffer *[]float64, i int) []float64 {
		vector := resized(buffer, len(known))
		clear(vector)
		for column := range array.Columns {
			if entry, isKnown := known[category{column, array.At(i, column)}]; isKnown {
				vector[entry] = 1
			}
		}
		return vector
	}
	return s
}

// describe says what each sample is, for messages.
func (s samples) describe() string {
	if s.height == 1 {
		return fmt.Sprintf("rows of %d numbers", s.width)
	}
	return fmt.Sprintf("images of %d×%d", s.height, s.width)
}

// asWords spells labels that are integers. One folder called x makes words of a set's labels, and its 0 is still
// the 0 of a set without that folder.
func asWords(labels stages.Labels) stages.Labels {
	if labels.Words != nil {
		return labels
	}
	numbers := slices.Compact(slices.Sorted(slices.Values(labels.Codes)))
	var spelled stages.Labels
	for _, number := range numbers {
		spelled.Words = append(spelled.Words, strconv.Itoa(int(number)))
	}
	for _, number := range labels.Codes {
		code, _ := slices.BinarySearch(numbers, number)
		spelled.Codes = append(spelled.Codes, int32(code))
	}
	return spelled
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
