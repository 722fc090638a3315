package tuples

import (
	"context"
	"encoding/csv"
	"fmt"
	"slices"
	"strings"

	"github.com/xp/xp/stages"
)

// variables is a sample as the search sees it: bucketed images. A table becomes images one pixel high, with a pixel for
// each column, so everything else in this package speaks of pixels.
type variables struct {
	*stages.Images
	columns []column // nil unless the sample is a table
}

// column is a variable of a table.
type column struct {
	name  string
	words []string // what each level stands for
}

const mostLevels = 256

// imageVariables refuses images, given as the input of that name, whose pixels are no levels.
func imageVariables(input string, images *stages.Images) (variables, error) {
	if images.IsFloat() {
		return variables{}, stages.BadSetting(input,
			"%s holds floats, and states need whole levels; put a bucket stage before this one", input)
	}
	return variables{Images: images}, nil
}

// tableVariables makes a variable of each named column of a table, which is the input of that name.
func tableVariables(
	ctx context.Context, w *stages.Work, input string, table *stages.Table, names []string,
) (variables, error) {
	shape := stages.Shape{Count: table.Len(), Height: 1, Width: len(names), Levels: 2}
	pixels, err := stages.Make[uint8](ctx, w, "the table's levels", shape.Count, shape.Width)
	if err != nil {
		return variables{}, err
	}
	byColumn, err := stages.Make[uint8](ctx, w, "the table's levels", shape.Width, shape.Count)
	if err != nil {
		return variables{}, err
	}
	columns := make([]column, len(names))
	err = w.Each(ctx, len(names), 1, func(_, c, _ int) error {
		levels, err := readLevels(table, names[c])
		if err != nil {
			return stages.BadSetting(input, "%v", err)
		}
		if len(levels.Words) > mostLevels {
			return stages.BadSetting(input,
				"the column %s has %d different values, and a variable can have at most %d; "+
					"list the others under `columns`, or make it coarser with a rows stage",
				names[c], len(levels.Words), mostLevels)
		}
		columns[c] = column{names[c], levels.Words}
		for row, level := range levels.Codes {
			byColumn[c*shape.Count+row] = uint8(level)
		}
		return nil
	})
	if err != nil {
		return variables{}, err
	}
	// Threads take whole rows here. Filling a column each, they would write to the same lines of the processor's cache.
	const rowsInBlock = 512
	err = w.Each(ctx, shape.Count, rowsInBlock, func(_, from, to int) error {
		for c := range columns {
			for i, level := range byColumn[c*shape.Count:][from:to] {
				pixels[(from+i)*shape.Width+c] = level
			}
		}
		return nil
	})
	for _, c := range columns {
		shape.Levels = max(shape.Levels, len(c.words))
	}
	return variables{stages.NewImages(shape, pixels), columns}, err
}

// levels returns the number of levels of each pixel.
func (v variables) levels() []int {
	levels := slices.Repeat([]int{v.Levels}, v.Size())
	for c, own := range v.columns {
		levels[c] = len(own.words)
	}
	return levels
}

// noun says what a variable is, for messages.
func (v variables) noun() string {
	if v.columns != nil {
		return "column"
	}
	return "pixel"
}

// format writes a tuple as users know its variables.
func (v variables) format(pixels []int) string {
	if v.columns == nil {
		return formatPixels(pixels, v.Width)
	}
	names := make([]string, len(pixels))
	for i, pixel := range pixels {
		names[i] = v.columns[pixel].name
	}
	return joinWords(names)
}

// parse undoes format.
func (v variables) parse(text string) ([]int, error) {
	if v.columns == nil {
		return parsePixels(text, v.Images)
	}
	names, err := splitWords(text)
	pixels := make([]int, len(names))
	for i, name := range names {
		pixels[i] = slices.IndexFunc(v.columns, func(c column) bool { return c.name == name })
	}
	return pixels, err
}

// formatState writes the level of each of a tuple's pixels.
func (v variables) formatState(pixels []int, levels string) string {
	words := make([]string, len(pixels))
	for i, pixel := range pixels {
		words[i] = fmt.Sprint(levels[i])
		if v.columns != nil {
			words[i] = v.columns[pixel].words[levels[i]]
		}
	}
	return joinWords(words)
}

// joinWords puts spaces between words, and quotes round those that are empty or hold a space, as CSV does.
func joinWords(words []string) string {
	quoted := slices.Clone(words)
	for i, word := range words {
		if word == "" || strings.ContainsAny(word, " \"\r\n") {
			quoted[i] = `"` + strings.ReplaceAll(word, `"`, `""`) + `"`
		}
	}
	return strings.Join(quoted, " ")
}

func splitWords(text string) ([]string, error) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma = ' '
	words, err := reader.Read()
	if err != nil {
		return nil, stages.BadSetting("tuples", `%q is not a list of columns, such as size "hair colour"`, text)
	}
	return words, nil
}

// shuffledLike reads the input `shuffled` in the same way as the sample, and refuses one of another size or kind.
func (v variables) shuffledLike(ctx context.Context, w *stages.Work, value stages.Value) (variables, error) {
	table, isTable := value.(*stages.Table)
	if isTable != (v.columns != nil) {
		return v, stages.BadSetting("shuffled", "only one of the sample and shuffled is a table; %s", useShuffle)
	}
	if !isTable {
		other, err := imageVariables("shuffled", value.(*stages.Images))
		if err == nil && other.Shape != v.Shape {
			err = stages.BadSetting("shuffled",
				"shuffled has %s of %d×%d in %d levels, but images has %d of %d×%d in %d; %s",
				stages.Counted(other.Count, "image"), other.Height, other.Width, other.Levels,
				v.Count, v.Height, v.Width, v.Levels, useShuffle)
		}
		return other, err
	}
	if table.Len() != v.Count {
		return v, stages.BadSetting("shuffled", "shuffled has %s, but table has %d; %s",
			stages.Counted(table.Len(), "row"), v.Count, useShuffle)
	}
	names := make([]string, len(v.columns))
	for c, own := range v.columns {
		names[c] = own.name
	}
	other, err := tableVariables(ctx, w, "shuffled", table, names)
	if err != nil {
		return v, err
	}
	for c, own := range v.columns {
		if !slices.Equal(own.words, other.columns[c].words) {
			return v, v.otherValues(c)
		}
	}
	return other, nil
}

const useShuffle = "make it from the same sample with a shuffle stage"

// otherValues is the error for a pixel whose marginal differs in the shuffled sample. Scores rest on equal ones.
func (v variables) otherValues(pixel int) error {
	return stages.BadSetting("shuffled", "%s %s has other values in shuffled than in the sample; %s", v.noun(),
		v.format([]int{pixel}), useShuffle)
}
