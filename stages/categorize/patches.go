package categorize

import (
	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/slice"
)

// patchReader reads patches for one thread. Where they are neighbouring windows, it reads only the column that is new:
// a window's pixels, row by row, are those of the one to its left from the second on, with each row's last replaced.
type patchReader struct {
	patches *stages.Images
	split   bool            // some pixel is negative, so each patch is given as its positive and its negative parts
	view    *stages.Windows // nil unless the windows can slide

	next, rowEnd int       // the window that one slide would give, and the first that begins another row of them
	sliding      []float64 // begins with the latest window, and has room to slide to the end of its row
	beside       []uint8   // the image, from the pixel to the right of that window's first row
	room         []float64
	_            [64]byte // keeps the readers of two threads out of one cache line
}

func newPatchReader(patches *stages.Images) patchReader {
	r := patchReader{patches: patches, split: hasNegative(patches)}
	if view := patches.Windows(); view != nil && view.Stride == 1 && patches.Mask() == nil && !patches.IsFloat() {
		r.view = view
	}
	return r
}

// shape returns that of the patches as they are read.
func (r *patchReader) shape() stages.Shape {
	shape := r.patches.Shape
	if r.split {
		shape.Height *= 2
	}
	return shape
}

// readAfresh is read without sliding.
func (r *patchReader) readAfresh(buffer *[]float64, i int) []float64 {
	patch := r.patches.ReadFloats(buffer, i, i+1)
	if r.split {
		return splitInto(buffer, patch)
	}
	return patch
}

// read returns patch i, read-only: in its own memory, or in *buffer, which grows as needed.
func (r *patchReader) read(buffer *[]float64, i int) []float64 {
	if r.view == nil {
		return r.readAfresh(buffer, i)
	}
	if i == r.next && i < r.rowEnd {
		r.slide()
	} else {
		r.jump(buffer, i)
	}
	r.next = i + 1
	*buffer = append((*buffer)[:0], r.sliding[:r.patches.Size()]...)
	return *buffer
}

func (r *patchReader) slide() {
	width, imageWidth := r.patches.Width, r.view.Base.Width
	sliding, beside := r.sliding[1:], r.beside
	for row := range r.patches.Height {
		sliding[row*width+width-1] = float64(beside[row*imageWidth])
	}
	r.sliding, r.beside = sliding, beside[1:]
}

func (r *patchReader) jump(buffer *[]float64, i int) {
	view := r.view
	left := i % view.Across
	top := i / view.Across % view.Down
	image := i / view.Across / view.Down
	r.rowEnd = i - left + view.Across
	r.room = slice.Resize(r.room, r.patches.Size()+view.Across)
	r.sliding = r.room
	copy(r.sliding, r.patches.ReadFloats(buffer, i, i+1))
	r.beside = view.Base.ReadBytes(nil, image, image+1)[top*view.Base.Width+left+r.patches.Width:]
}

// querySource turns patches into queries, for one thread.
type querySource struct {
	reader  patchReader
	pooling pooling
	queries [together]query
	buffers [together][]float64
}

// queriesFor returns those of some patches, at most [together]. They last until the next call.
func (s *querySource) queriesFor(first, count int) []query {
	for i := range count {
		s.queries[i].prepare(s.pooling, s.reader.read(&s.buffers[i], first+i))
	}
	return s.queries[:count]
}
