package report

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/stages"
)

// column is what has been seen of a parameter, a metric or a table's column. Its size does not grow with the rows.
type column struct {
	name        string
	isParameter bool

	cells                 int
	firstCell             any
	varies                bool
	hasFloat, hasText     bool // text is anything but a number
	hasNonFinite          bool
	hasInt, hasWholeFloat bool

	// Of the finite numbers:
	count         int
	low, high     float64
	smallest      float64 // in size, apart from zero
	sum, logSum   float64
	exactDecimals int // how many write them all in full, or more than maxDecimals

	// levels are the distinct cells, in the order first seen, until there are more than maxLevels.
	levels    []any
	levelOf   map[any]int
	maxLevels int
}

const maxDecimals = 8

func newColumn(name string, maxLevels int) *column {
	return &column{
		name:      name,
		low:       math.Inf(1),
		high:      math.Inf(-1),
		smallest:  math.Inf(1),
		levelOf:   map[any]int{},
		maxLevels: maxLevels,
	}
}

// comparableCell stands for a cell in comparisons, where NaN must equal itself.
func comparableCell(cell any) any {
	if x, isFloat := cell.(float64); isFloat && math.IsNaN(x) {
		return struct{}{}
	}
	return cell
}

func (c *column) add(cell any) {
	key := comparableCell(cell)
	if c.cells == 0 {
		c.firstCell = key
	}
	c.cells++
	c.varies = c.varies || key != c.firstCell
	if !c.hasManyLevels() {
		if _, known := c.levelOf[key]; !known {
			c.levelOf[key] = len(c.levels)
			c.levels = append(c.levels, cell)
		}
	}

	switch v := cell.(type) {
	case nil:
	case int:
		c.hasInt = true
		c.addNumber(float64(v))
	case float64:
		c.hasFloat = true
		c.hasWholeFloat = c.hasWholeFloat || eval.IsWholeFloat(v)
		c.addNumber(v)
	default:
		c.hasText = true
	}
}

func (c *column) addNumber(x float64) {
	if !isFinite(x) {
		c.hasNonFinite = true
		return
	}
	c.count++
	c.low = min(c.low, x)
	c.high = max(c.high, x)
	c.sum += x
	if x == 0 {
		return
	}
	c.logSum += math.Log(math.Abs(x))
	c.smallest = min(c.smallest, math.Abs(x))
	for c.exactDecimals <= maxDecimals && !isNearlyWhole(x*math.Pow10(c.exactDecimals)) {
		c.exactDecimals++
	}
}

func isNearlyWhole(x float64) bool { return math.Abs(x-math.Round(x)) <= 1e-9*math.Abs(x) }

func (c *column) numeric() bool { return !c.hasText }

func (c *column) hasManyLevels() bool { return len(c.levels) > c.maxLevels }

// sortedLevels puts numbers in order, and leaves text in the order of the spec.
func (c *column) sortedLevels() []any {
	if !c.numeric() {
		return c.levels
	}
	return slices.SortedFunc(slices.Values(c.levels), stages.CompareCells)
}

// suitsLogScale reports whether the numbers span at least a ratio, and lie more evenly on a logarithmic axis.
func (c *column) suitsLogScale(ratio float64) bool {
	if c.count == 0 || c.low <= 0 || c.high < ratio*c.low {
		return false
	}
	n := float64(c.count)
	linearCentre := (c.sum/n - c.low) / (c.high - c.low)
	logCentre := (c.logSum/n - math.Log(c.low)) / math.Log(c.high/c.low)
	return math.Abs(logCentre-0.5) < math.Abs(linearCentre-0.5)
}

// cellFormat writes a column's cells.
type cellFormat struct {
	numeric    bool
	keepsPoint bool // 1.0 is written so, and 1 without a point
	decimals   int  // the same for all cells, so that they line up; or anyDecimals
}

// anyDecimals is for numbers whose sizes are too far apart to line up.
const anyDecimals = -1

// format finds the fewest decimals that give the largest number its digits, and the smallest half as many.
func (c *column) format() cellFormat {
	f := cellFormat{numeric: c.numeric(), decimals: anyDecimals}
	// Lining up would show a parameter's 1.0 as 1, or its 1 as 1.0.
	if c.isParameter && c.hasWholeFloat && (c.hasInt || c.exactDecimals == 0) {
		f.keepsPoint = true
		return f
	}
	largest := max(math.Abs(c.low), math.Abs(c.high))
	if !f.numeric || !c.hasFloat || c.count == 0 || largest == 0 || largest >= 1e15 {
		return f
	}
	digitsBeforePoint := func(x float64) int { return int(math.Floor(math.Log10(x))) + 1 }
	wanted := max(0, cellDigits-digitsBeforePoint(largest), cellDigits/2-digitsBeforePoint(c.smallest))
	if decimals := min(wanted, c.exactDecimals); decimals <= maxDecimals {
		f.decimals = decimals
	}
	return f
}

func (f cellFormat) show(cell any) shown {
	if f.keepsPoint && eval.IsWholeFloat(cell) {
		return showParam(cell)
	}
	switch v := cell.(type) {
	case float64:
		if f.decimals == anyDecimals {
			return round(v, 'g', cellDigits)
		}
		return round(v, 'f', f.decimals)
	case int:
		text := strconv.Itoa(v)
		if f.decimals > 0 {
			text += "." + strings.Repeat("0", f.decimals)
		}
		return shown{Text: text}
	}
	return shown{Text: shortened(stages.FormatCell(cell), maxCellText)}
}
