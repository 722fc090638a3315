package publish

import "github.com/xp/xp/runner/internal/digest"

// Edition is all that one version of a spec's results publishes, in memory.
type Edition struct {
	publisher *Publisher
	version   string // as NAME@v3
	digest    digest.Hash
	origin    Origin

	files   []file
	markers map[markerKey]content
}

type markerKey struct{ document, request string }

type file struct {
	target
	content
}

// content is what a request came to.
type content struct {
	data      []byte
	layout    layout   // in a document
	bounds    [][]byte // of text that xp printed: the same, with every float at either end of its tolerance
	tolerance float64
}

// contentOf returns what should stand between a marker's comments. A marker that the edition does not know is stale.
func (e *Edition) contentOf(d *document, m marker, in inspection) (placed content, ok bool) {
	made, known := e.markers[markerKey{d.name, m.request}]
	if !known {
		in.stale(m.Place.String(), "%s was added during the run", m.request)
		return content{}, false
	}
	placed = content{data: m.layOut(made.data, made.layout), tolerance: made.tolerance}
	for _, bound := range made.bounds {
		placed.bounds = append(placed.bounds, m.layOut(bound, made.layout))
	}
	return placed, true
}
