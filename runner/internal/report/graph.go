package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/runner/internal/spec"
)

// The graph's lengths in pixels. page.css has the same height of a row.
const (
	rowHeight = 34
	laneWidth = 16
)

// graph draws the stages one to a row, each below those that it needs. A stage's line runs down a lane of its own,
// as far as the last stage that reads it.
type graph struct {
	Nodes         []*node
	Edges         string // an SVG path
	Width, Height int
}

// node is a stage, with what its computations came to.
type node struct {
	results.Stage
	X, Y  int
	Time  string
	Share string // of the longest time, as a percentage
	State string // for the style: failed, absent, or nothing
	Story string // how often it ran, and why it did not

	row, lastReader int

	counted                       map[digest.Short]struct{} // its computations
	seconds                       float64
	ran, cached, accepted, failed int
	readsMethods                  []string // how its commands' reads were found
	leftOut                       int      // points
	reason                        string
}

// stageTimes counts the computations of each stage.
type stageTimes struct {
	nodes  []*node // each after those that it needs, and otherwise in the spec's order
	byName map[string]*node
}

// newStageTimes adds a node for the table of all points, if a stage reads it.
func newStageTimes(list []results.Stage) *stageTimes {
	written := map[string]results.Stage{spec.SweepTable: {Name: spec.SweepTable, Use: "all points", InSummary: true}}
	for _, stage := range list {
		written[stage.Name] = stage
	}
	t := &stageTimes{byName: map[string]*node{}}
	for _, stage := range list {
		t.place(stage.Name, written)
	}
	return t
}

func (t *stageTimes) place(name string, written map[string]results.Stage) {
	if t.byName[name] != nil {
		return
	}
	n := &node{Stage: written[name], counted: map[digest.Short]struct{}{}}
	t.byName[name] = n
	for _, needed := range n.Needs {
		t.place(needed, written)
	}
	n.row = len(t.nodes)
	t.nodes = append(t.nodes, n)
	for _, needed := range n.Needs {
		t.byName[needed].lastReader = n.row
	}
}

// add counts each computation of a stage once. A step of a nested spec, such as cv[fold=3]/fit, counts towards cv.
func (t *stageTimes) add(point *results.Point) {
	for _, step := range point.Steps {
		outer := step.Stage
		if end := strings.IndexAny(outer, "[/"); end >= 0 {
			outer = outer[:end]
		}
		n := t.byName[outer]
		switch {
		case n == nil:
		case step.Computation != nil:
			n.addComputation(step.Computation)
		case step.LeftOut != "" && step.Stage == outer:
			n.leftOut++
			n.reason = step.LeftOut
		}
	}
}

func (n *node) addComputation(computation *results.Computation) {
	key := computation.Key.Short()
	if _, counted := n.counted[key]; counted {
		return
	}
	n.counted[key] = struct{}{}
	n.seconds += computation.Seconds
	if computation.Reads != nil && !slices.Contains(n.readsMethods, computation.Reads.Method) {
		n.readsMethods = append(n.readsMethods, computation.Reads.Method)
	}
	switch {
	case computation.Error != "":
		n.failed++
	case computation.Accepted != nil:
		n.accepted++
	case computation.Cached:
		n.cached++
	default:
		n.ran++
	}
}

// readsFact names the stages whose reads were found in one way.
type readsFact struct {
	Method string // observed or inferred
	Stages []string
}

func (t *stageTimes) readsFacts() []readsFact {
	var list []readsFact
	for _, n := range t.nodes {
		for _, method := range n.readsMethods {
			i := slices.IndexFunc(list, func(f readsFact) bool { return f.Method == method })
			if i < 0 {
				i = len(list)
				list = append(list, readsFact{Method: method})
			}
			list[i].Stages = append(list[i].Stages, n.Name)
		}
	}
	return list
}

func (t *stageTimes) layOut(points int) graph {
	longest := 0.001
	for _, n := range t.nodes {
		longest = max(longest, n.seconds)
	}
	var busyUntil []int // the last row of each lane's line
	var edges strings.Builder
	for _, n := range t.nodes {
		lane := slices.IndexFunc(busyUntil, func(row int) bool { return row <= n.row })
		if lane < 0 {
			lane = len(busyUntil)
			busyUntil = append(busyUntil, 0)
		}
		busyUntil[lane] = n.lastReader
		n.X = laneWidth/2 + laneWidth*lane
		n.Y = rowHeight/2 + rowHeight*n.row
		for _, name := range n.Needs {
			// The line runs down the other stage's lane, and bends towards this one in the last half of a row.
			from := t.byName[name]
			fmt.Fprintf(&edges, "M%d %dV%d", from.X, from.Y, n.Y-rowHeight/2)
			fmt.Fprintf(&edges, "Q%d %d %d %d", from.X, n.Y, n.X, n.Y)
		}
		n.describe(longest, points)
	}
	return graph{
		Nodes:  t.nodes,
		Edges:  edges.String(),
		Width:  laneWidth * len(busyUntil),
		Height: rowHeight * len(t.nodes),
	}
}

func (n *node) describe(longest float64, points int) {
	runs := len(n.counted)
	var parts []string
	tell := func(count int, what string) {
		switch {
		case count == 0:
		case runs == 1:
			parts = append(parts, what)
		default:
			parts = append(parts, fmt.Sprint(count, " ", what))
		}
	}
	tell(n.ran, "ran")
	tell(n.cached, "cached")
	tell(n.accepted, "accepted")
	tell(n.failed, "failed")
	switch {
	case n.leftOut == 0:
	case runs > 0:
		parts = append(parts, fmt.Sprintf("left out at %d of %d points: %s", n.leftOut, points, n.reason))
	default:
		parts = append(parts, "left out: "+n.reason)
		n.State = "absent"
	}
	n.Story = strings.Join(parts, ", ")
	if n.failed > 0 {
		n.State = "failed"
	}
	if runs > 0 {
		n.Time = duration(n.seconds)
		n.Share = fmt.Sprintf("%.1f", 100*n.seconds/longest)
	}
}
