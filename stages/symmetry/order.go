package symmetry

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/xp/xp/stages"
)

// order is a permutation of a patch's pixels, counted from 0 row by row: new pixel i is old pixel order[i].
type order []int

// String writes the order as users do, from 1.
func (o order) String() string {
	numbers := make([]string, len(o))
	for i, from := range o {
		numbers[i] = strconv.Itoa(from + 1)
	}
	return strings.Join(numbers, " ")
}

func (o order) inverse() order {
	inverse := make(order, len(o))
	for to, from := range o {
		inverse[from] = to
	}
	return inverse
}

// motion is a flip or a turn, as the steps that find a new pixel's source.
type motion struct {
	name                          string
	transposes, upDown, leftRight bool
}

// motions are the symmetries of a square. Where two are one permutation, as in a single row, the earlier names it.
var motions = []motion{
	{name: "identity"},
	{name: "flip up-down", upDown: true},
	{name: "flip left-right", leftRight: true},
	{name: "rotate 180", upDown: true, leftRight: true},
	{name: "transpose", transposes: true},
	{name: "anti-transpose", transposes: true, upDown: true, leftRight: true},
	{name: "rotate 90", transposes: true, upDown: true},
	{name: "rotate 270", transposes: true, leftRight: true},
}

// on returns the motion's permutation, or nil if it does not keep that shape.
func (m motion) on(patch outline) order {
	height, width := patch.height, patch.width
	if m.transposes && height != width {
		return nil
	}
	o := make(order, patch.size())
	for i, position := range patch.inside {
		row, column := position/width, position%width
		if m.transposes {
			row, column = column, row
		}
		if m.upDown {
			row = height - 1 - row
		}
		if m.leftRight {
			column = width - 1 - column
		}
		source, inside := patch.number(row*width + column)
		if !inside {
			return nil
		}
		o[i] = source
	}
	return o
}

// namer returns a function that gives a permutation's name, or "".
func namer(patch outline) func(order) string {
	orders := make([]order, len(motions))
	for i, m := range motions {
		orders[i] = m.on(patch)
	}
	return func(o order) string {
		if i := slices.IndexFunc(orders, func(named order) bool { return slices.Equal(named, o) }); i >= 0 {
			return motions[i].name
		}
		return ""
	}
}

// motionsAndRandom returns a shape's flips and turns and that many random permutations, each once.
func motionsAndRandom(patch outline, count, seed int) []order {
	var orders []order
	for _, m := range motions {
		if o := m.on(patch); o != nil {
			orders = append(orders, o)
		}
	}
	random := rand.New(rand.NewPCG(uint64(seed), ordersStream))
	for range count {
		orders = append(orders, random.Perm(patch.size()))
	}
	return distinct(orders)
}

func distinct(orders []order) []order {
	slices.SortFunc(orders, slices.Compare)
	return slices.CompactFunc(orders, slices.Equal)
}

// writtenOrder is a permutation as a spec gives it, before the patches' shape is known: a motion, or else the pixels.
type writtenOrder struct {
	motion motion
	pixels order
}

// readOrder reads a list of pixels from 1, the same as text with spaces between, or a motion's name.
func readOrder(written any) (writtenOrder, error) {
	var numbers []string
	text := strings.TrimSpace(stages.FormatCell(written))
	if list, ok := written.([]any); ok {
		for _, item := range list {
			numbers = append(numbers, stages.FormatCell(item))
		}
	} else if strings.ContainsAny(text[:min(1, len(text))], "0123456789") {
		numbers = strings.Fields(strings.ReplaceAll(text, ",", " "))
	} else {
		return readMotion(text)
	}
	if len(numbers) == 0 {
		return writtenOrder{}, errors.New("a permutation cannot be empty; list each pixel once, such as [3, 2, 1]")
	}
	pixels, seen := make(order, len(numbers)), make([]bool, len(numbers))
	for i, number := range numbers {
		pixel, err := strconv.Atoi(number)
		if err != nil || pixel < 1 || pixel > len(numbers) {
			return writtenOrder{}, fmt.Errorf("a permutation of %d pixels has the numbers from 1 to %[1]d, and not %s",
				len(numbers), number)
		}
		if seen[pixel-1] {
			return writtenOrder{}, fmt.Errorf("a permutation has each pixel once, and this one has %d twice", pixel)
		}
		pixels[i], seen[pixel-1] = pixel-1, true
	}
	return writtenOrder{pixels: pixels}, nil
}

func readMotion(name string) (writtenOrder, error) {
	var names []string
	for _, m := range motions {
		if m.name == name {
			return writtenOrder{motion: m}, nil
		}
		names = append(names, m.name)
	}
	return writtenOrder{}, fmt.Errorf("%q is neither a list of pixels nor a permutation's name; %s", name,
		stages.Suggest(name, names))
}

func (w writtenOrder) on(patch outline) (order, error) {
	if w.pixels != nil {
		if len(w.pixels) != patch.size() {
			return nil, fmt.Errorf("the permutation has %d pixels, but patches of %v have %d", len(w.pixels), patch,
				patch.size())
		}
		return w.pixels, nil
	}
	o := w.motion.on(patch)
	switch {
	case o != nil:
		return o, nil
	case patch.mask != nil:
		return nil, fmt.Errorf("%s moves some pixels out of the shape of these patches", w.motion.name)
	}
	return nil, fmt.Errorf("%s needs square patches, and these are %v", w.motion.name, patch)
}
