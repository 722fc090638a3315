package report

import (
	"cmp"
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

type node struct {
	results.Stage
	X, Y  int
	Time  string
	Share string // of the longest time, as a percentage
	State string // for the style: failed, absent, or nothing
	Story string // how often it ran, and why it did not

	seconds               float64
	ran, cached, failed   int
	leftOut               int
	reason                string
	row, lane, lastReader int
}

func (b *builder) graph() graph {
	nodes, named := inOrder(b.Manifest.Stages)
	b.measure(named)
	g := graph{Nodes: nodes, Height: rowHeight * len(nodes)}
	longest := slices.MaxFunc(nodes, func(a, b *node) int { return cmp.Compare(a.seconds, b.seconds) }).seconds
	var busyUntil []int // by lane
	var edges strings.Builder
	for _, n := range nodes {
		if n.lane = slices.IndexFunc(busyUntil, func(row int) bool { return row <= n.row }); n.lane < 0 {
			n.lane, busyUntil = len(busyUntil), append(busyUntil, 0)
		}
		busyUntil[n.lane] = n.lastReader
		n.X, n.Y = laneWidth/2+laneWidth*n.lane, rowHeight/2+rowHeight*n.row
		for _, name := range n.Needs {
			from := named[name]
			fmt.Fprintf(&edges, "M%d %dV%dQ%[1]d %[4]d %[5]d %[4]d", from.X, from.Y, n.Y-rowHeight/2, n.Y, n.X)
		}
		n.tell(longest, len(b.Manifest.Points))
	}
	g.Edges, g.Width = edges.String(), laneWidth*len(busyUntil)
	return g
}

// inOrder keeps the spec's order where it can, and adds the table of all points if a stage reads it.
func inOrder(list []results.Stage) (nodes []*node, named map[string]*node) {
	written := map[string]results.Stage{spec.SweepTable: {Name: spec.SweepTable, Use: "all points", InSummary: true}}
	for _, stage := range list {
		written[stage.Name] = stage
	}
	named = map[string]*node{}
	var place func(name string)
	place = func(name string) {
		if named[name] != nil {
			return
		}
		n := &node{Stage: written[name]}
		named[name] = n
		for _, needed := range n.Needs {
			place(needed)
		}
		n.row, nodes = len(nodes), append(nodes, n)
		for _, needed := range n.Needs {
			named[needed].lastReader = n.row
		}
	}
	for _, stage := range list {
		place(stage.Name)
	}
	return nodes, named
}

// measure counts each distinct run of a stage once.
func (b *builder) measure(named map[string]*node) {
	type use struct {
		node *node
		key  digest.Hash
	}
	counted := map[use]bool{}
	for _, point := range b.Manifest.AllPoints() {
		for _, step := range point.Steps {
			n, run := named[step.Stage], b.runs[step.Key]
			if step.LeftOut != "" {
				n.leftOut, n.reason = n.leftOut+1, step.LeftOut
			}
			if run == nil || counted[use{n, step.Key}] {
				continue
			}
			counted[use{n, step.Key}], n.seconds = true, n.seconds+run.Seconds
			switch {
			case run.Error != "":
				n.failed++
			case run.Cached:
				n.cached++
			default:
				n.ran++
			}
		}
	}
}

func (n *node) tell(longest float64, points int) {
	runs := n.ran + n.cached + n.failed
	var parts []string
	for _, kind := range []struct {
		count int
		word  string
	}{{n.ran, "ran"}, {n.cached, "cached"}, {n.failed, "failed"}} {
		if kind.count > 0 && runs > 1 {
			parts = append(parts, fmt.Sprint(kind.count, " ", kind.word))
		} else if kind.count > 0 {
			parts = append(parts, kind.word)
		}
	}
	if n.leftOut > 0 && runs > 0 {
		parts = append(parts, fmt.Sprintf("left out at %d of %d points: %s", n.leftOut, points, n.reason))
	} else if n.leftOut > 0 {
		parts, n.State = append(parts, "left out: "+n.reason), "absent"
	}
	if n.Story = strings.Join(parts, ", "); n.failed > 0 {
		n.State = "failed"
	}
	if runs > 0 {
		n.Time, n.Share = duration(n.seconds), fmt.Sprintf("%.1f", 100*n.seconds/max(longest, 1e-3))
	}
}
