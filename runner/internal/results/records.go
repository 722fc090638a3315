package results

import (
	"iter"
	"slices"
	"sync"

	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/runner/internal/wire"
)

// records holds a manifest's points by their indices. They may arrive in any order.
//
// A small sweep's points stay as they are. Once they pass smallSweep, all are encoded into a spool.
type records struct {
	mu     sync.Mutex
	points []*Point // nil for one that has not arrived
	size   int      // roughly the bytes that points take

	large bool   // the points are in the spool
	spans []span // in the spool; empty for a point that has not arrived
	spool spool
	codec codec
}

// smallSweep is how many bytes of points may stay in memory.
const smallSweep = 12 << 20

// put records a point, and raises the manifest's count of points to cover it. Encoding needs no lock.
func (r *records) put(point *Point, count *int) {
	r.mu.Lock()
	if point.Index >= *count { // others may read count while points are only being replaced
		*count = point.Index + 1
	}
	if !r.large {
		defer r.mu.Unlock()
		r.putInMemory(point)
		return
	}
	r.mu.Unlock()

	at := spoolValue(&r.spool, point, r.codec.codePoint)
	r.mu.Lock()
	defer r.mu.Unlock()
	setGrowing(&r.spans, point.Index, at)
}

// putInMemory moves all points to the spool once they are too many. The caller holds the lock.
func (r *records) putInMemory(point *Point) {
	replaced := setGrowing(&r.points, point.Index, point)
	r.size += roughSize(point) - roughSize(replaced)
	if r.size <= smallSweep {
		return
	}
	r.large = true
	r.spans = make([]span, len(r.points))
	for index, each := range r.points {
		if each != nil {
			r.spans[index] = spoolValue(&r.spool, each, r.codec.codePoint)
		}
	}
	r.points = nil
}

// setGrowing sets an item, after lengthening the list if need be. It returns the item that was there.
func setGrowing[T any](list *[]T, index int, item T) (replaced T) {
	if missing := index + 1 - len(*list); missing > 0 {
		*list = append(*list, make([]T, missing)...)
	}
	replaced = (*list)[index]
	(*list)[index] = item
	return replaced
}

// roughSize estimates the bytes that a point takes in memory.
func roughSize(point *Point) (size int) {
	const stepSize, fileSize = 1500, 300
	if point == nil {
		return 0
	}
	size = stepSize + roughSizeOfValues(point.Params) + roughSizeOfValues(point.Metrics)
	for i := range point.Steps {
		step := &point.Steps[i]
		size += stepSize + fileSize*len(step.Files)
		if step.Computation != nil {
			size += roughSizeOfValues(step.Computation.Settings)
		}
		if step.Inner != nil {
			for p := range step.Inner.Points {
				size += roughSizeOfValues(step.Inner.Points[p].Metrics)
			}
		}
	}
	return size
}

func roughSizeOfValues(values Pairs[any]) (size int) {
	const itemSize = 32
	for _, pair := range values {
		items, _ := eval.Items(pair.Value) // beyond its limit, it has counted enough
		size += itemSize * items
	}
	return size
}

func (r *records) forget(index int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if index < len(r.points) {
		r.size -= roughSize(r.points[index])
		r.points[index] = nil
	}
	if index < len(r.spans) {
		r.spans[index] = span{}
	}
}

// find returns a point if it is in memory, or else its span in the spool, which is empty if it has not arrived.
func (r *records) find(index int) (*Point, span) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case index < len(r.points):
		return r.points[index], span{}
	case index < len(r.spans):
		return nil, r.spans[index]
	}
	return nil, span{}
}

func (r *records) has(index int) bool {
	point, at := r.find(index)
	return point != nil || at.size > 0
}

func (r *records) get(index int) *Point {
	point, at := r.find(index)
	if at.size == 0 {
		return point
	}
	return decode(r.spool.read(at), r.codec.codePoint)
}

// all yields the points in order. Those in the spool are decoded with code, ahead, on other processors.
func (r *records) all(code func(*wire.Coder, *Point)) iter.Seq[*Point] {
	const batchSize, batchesAhead = 64, 4
	return func(yield func(*Point) bool) {
		var started []func() []*Point // each waits for one batch
		next := 0
		for {
			for next < r.count() && len(started) < batchesAhead {
				started = append(started, r.startReading(next, next+batchSize, code))
				next += batchSize
			}
			if len(started) == 0 {
				return
			}
			batch := started[0]()
			started = started[1:]
			for _, point := range batch {
				if point != nil && !yield(point) {
					return
				}
			}
			// If we decoded the batch ourselves, its goroutine may still be queued, and would keep these points in memory.
			clear(batch)
		}
	}
}

func (r *records) count() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return max(len(r.points), len(r.spans))
}

// startReading returns a function that gives the points from one index up to another. Those that have not arrived
// are nil or left out.
func (r *records) startReading(from, to int, code func(*wire.Coder, *Point)) func() []*Point {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.large {
		points := slices.Clone(r.points[from:min(to, len(r.points))])
		return func() []*Point { return points }
	}
	spans := slices.Clone(r.spans[from:min(to, len(r.spans))])
	decoded := sync.OnceValue(func() (points []*Point) {
		for _, data := range r.spool.readMany(spans) {
			points = append(points, decode(data, code))
		}
		return points
	})
	go func() {
		defer func() { _ = recover() }() // decoded panics again when the caller asks
		decoded()
	}()
	return decoded
}
