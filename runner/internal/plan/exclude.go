package plan

import (
	"hash/maphash"
	"slices"

	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/spec"
)

// This file decides which combinations of the axes are no points: those that are excluded, and those that repeat.

// excludes reports whether a line of `exclude` holds at a point.
func (c *checker) excludes(point *Point) bool {
	for _, line := range slices.Concat(c.spec.Sweep.Exclude, point.exclude) {
		reader := paramReader{point: point}
		excluded, err := Truth(line, reader.scope)
		if reader.swept&point.searched() != 0 {
			err = line.Errorf("this reads a parameter that is searched, so it cannot be known beforehand").
				WithHint("narrow the range, or let the command fail there and raise allow_failures")
		}
		c.report(line.Place, err)
		if excluded {
			return true
		}
	}
	return false
}

// allExcluded is the mistake of a sweep whose lines of `exclude` leave no point.
func allExcluded(lines []*spec.Node) *diag.Error {
	for _, line := range lines {
		if line.Picks != "" {
			return line.Errorf("no point of the union has this %s", line.Picks).
				WithHint("%s picks among the members; for another, add a member with its own settings", line.Picks)
		}
	}
	return lines[0].Errorf("this excludes every point")
}

// distinctPoints finds the points that repeat an earlier one. It holds two numbers for each, and no label.
type distinctPoints struct {
	plan         *Plan
	seed         maphash.Seed
	combinations map[uint32]int32 // by the hash of the label, or by the next number that was free
}

// add reports whether the point is new.
func (d distinctPoints) add(point *Point, combination int) bool {
	label := point.identity()
	for slot := uint32(maphash.String(d.seed, label)); ; slot++ {
		earlier, taken := d.combinations[slot]
		if !taken {
			d.combinations[slot] = int32(combination)
			return true
		}
		if d.plan.combination(int(earlier)).identity() == label {
			return false
		}
	}
}
