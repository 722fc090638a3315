package report

import (
	"math"
	"strconv"

	"github.com/xp/xp/stages"
)

// grouping sorts a parameter's values into a few groups: one for each value, or else intervals of equal width.
type grouping struct {
	name   string
	labels []string // one for each group
	axis   axis
	joined bool // a line runs through the groups' means

	byLevel   map[any]position // nil where the groups are intervals
	low, high float64          // the ends of the intervals, on the axis's scale
}

// position is where a value lies on a chart, and in which group.
type position struct {
	x     float64
	group int
}

const noGroup = -1

// newGrouping is given the number of settings, which is that of the points without their replicates.
func newGrouping(param *column, settings int) *grouping {
	const logRatio = 8
	g := &grouping{name: param.name, axis: axis{Title: param.name}}
	allNumbers := param.numeric() && param.count == param.cells
	few := len(param.levels) <= maxNumberGroups
	g.axis.Named = !param.numeric() || few && !allNumbers
	drawn := allNumbers && looksDrawn(param, settings)
	if !g.axis.Named {
		// A search crowds its values round the best, which hides their scale. But n values from an even
		// distribution seldom span a ratio of 10 n.
		spansWidely := param.low > 0 && param.high >= 10*float64(len(param.levels))*param.low
		g.axis.Log = param.suitsLogScale(logRatio) || drawn && spansWidely
		g.axis.Span = numbers{param.low, param.high}
	}
	if g.axis.Named || few {
		g.useLevels(param)
	} else {
		g.useIntervals(param)
	}
	g.joined = !g.axis.Named
	if drawn && few { // each mean is of one setting, so a line would show only the other parameters' effects
		g.joined = false
		g.axis.Ticks = nil
		g.axis.Labels = nil
	}
	return g
}

// looksDrawn reports whether nearly every setting has a value of its own, and most have more digits than people type.
func looksDrawn(param *column, settings int) bool {
	const typedDigits = 4
	untyped := 0
	for _, level := range param.levels {
		x, isFloat := level.(float64)
		typed, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', typedDigits, 64), 64) // it reads what it wrote
		if isFloat && math.Abs(x-typed) > 1e-9*math.Abs(x) {
			untyped++
		}
	}
	nearlyAllDistinct := param.hasManyLevels() || 4*len(param.levels) >= 3*settings
	return nearlyAllDistinct && 2*untyped > len(param.levels)
}

func (g *grouping) useLevels(param *column) {
	g.byLevel = map[any]position{}
	for i, level := range param.sortedLevels() {
		x, _ := stages.Number(level)
		if g.axis.Named {
			x = float64(i)
		}
		g.byLevel[comparableCell(level)] = position{x: x, group: i}
		g.labels = append(g.labels, showBrief(level))
		g.axis.Ticks = append(g.axis.Ticks, x)
	}
	g.axis.Labels = g.labels
}

func (g *grouping) useIntervals(param *column) {
	const pointsPerInterval = 5
	count := min(maxNumberGroups, max(2, param.count/pointsPerInterval))
	g.low = g.scaled(param.low)
	g.high = g.scaled(param.high)
	edge := func(i int) string {
		x := g.low + (g.high-g.low)*float64(i)/float64(count)
		if g.axis.Log {
			x = math.Exp(x)
		}
		const digits = 4
		return strconv.FormatFloat(x, 'g', digits, 64)
	}
	for i := range count {
		g.labels = append(g.labels, edge(i)+" to "+edge(i+1))
	}
}

func (g *grouping) scaled(x float64) float64 {
	if g.axis.Log {
		return math.Log(x)
	}
	return x
}

func (g *grouping) positionOf(cell any) position {
	if g.byLevel != nil {
		if at, known := g.byLevel[comparableCell(cell)]; known {
			return at
		}
		return position{group: noGroup}
	}
	x, isNumber := stages.Number(cell)
	share := (g.scaled(x) - g.low) / (g.high - g.low)
	if !isNumber || !isFinite(share) {
		return position{group: noGroup}
	}
	return position{x: x, group: min(len(g.labels)-1, int(share*float64(len(g.labels))))}
}
