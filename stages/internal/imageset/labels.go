package imageset

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/delimited"
	"github.com/xp/xp/stages/internal/ndarray"
)

// labelsOf returns integers if every text is a whole number, and otherwise words, coded in natural order.
func labelsOf(texts []string) stages.Labels {
	codes := map[string]int32{}
	whole := true
	for _, text := range texts {
		if _, seen := codes[text]; !seen {
			number, ok := delimited.PrintedNumber(text)
			codes[text] = int32(number)
			whole = whole && ok && number == float64(int32(number))
		}
	}
	labels := stages.Labels{Codes: make([]int32, len(texts))}
	if !whole {
		labels.Words = slices.SortedFunc(maps.Keys(codes), compareNaturally)
		for code, word := range labels.Words {
			codes[word] = int32(code)
			labels.Words[code] = strings.Clone(word) // so that it does not keep a whole file in memory
		}
	}
	for i, text := range texts {
		labels.Codes[i] = codes[text]
	}
	return labels
}

// checkedLabels is labelsOf for a column that should hold classes. One stray word there turns every number into text.
func (l *loader) checkedLabels(texts []string) (stages.Labels, error) {
	labels := labelsOf(texts)
	var numbers, words []string
	for _, text := range labels.Words {
		number, isNumber := delimited.Number(text)
		switch {
		case !utf8.ValidString(text):
			return labels, delimited.ErrEncoding
		case math.IsNaN(number):
			return labels, fmt.Errorf("the label of image %d (counted from 0) is %s", slices.Index(texts, text), text)
		case isNumber:
			numbers = append(numbers, text)
		default:
			words = append(words, text)
		}
	}
	if len(words) > 0 && len(words) <= len(numbers) {
		l.work.Note("the labels are text, because not all are numbers: %s", list(words))
	}
	return labels, nil
}

func countDiffers(labels, images int) error {
	return fmt.Errorf("it has %s for %s", stages.Counted(labels, "label"), stages.Counted(images, "image"))
}

// labelsOfArray reads a list of numbers or words, or one-hot rows.
func (l *loader) labelsOfArray(array *ndarray.Array, count int) (stages.Labels, error) {
	oneHot := len(array.Shape) == 2 && array.Shape[0] == count && array.Shape[1] > 1 && !array.IsText()
	switch {
	case oneHot || array.Len() == count:
	case len(array.Shape) <= 2 && len(array.Shape) > 0:
		return stages.Labels{}, countDiffers(array.Shape[0], count)
	default:
		shape := ndarray.FormatShape(array.Shape)
		return stages.Labels{}, fmt.Errorf("its shape is %s, which is no list of %d labels", shape, count)
	}
	texts, err := stages.Make[string](l.ctx, l.work, "its labels", count)
	if err != nil {
		return stages.Labels{}, err
	}
	row := make([]float64, array.Len()/max(1, count))
	for i := range texts {
		if array.IsText() {
			texts[i] = array.Text(i)
			continue
		}
		array.Floats(row, i*len(row))
		label := row[0]
		if oneHot {
			hot := slices.Index(row, 1)
			if hot >= 0 {
				row[hot] = 0
			}
			if hot < 0 || slices.Min(row) != 0 || slices.Max(row) != 0 {
				const problem = "it has %d values for each image, and those of image %d are not one-hot"
				return stages.Labels{}, fmt.Errorf(problem, len(row), i)
			}
			label = float64(hot)
		}
		texts[i] = stages.FormatCell(label)
	}
	return l.checkedLabels(texts)
}
