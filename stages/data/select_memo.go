package data

import (
	"slices"

	"github.com/xp/xp/stages"
)

// memo evaluates an expression for images, and remembers the answers. One goroutine uses it.
//
// An expression depends on nothing but what it reads. So the memo keeps a tree: a node says which pixel the expression
// reads next, and has a branch for each level. A leaf is an answer. Millions of windows then take a few evaluations.
type memo[Result any] struct {
	images   *stages.Images
	evaluate func(stages.ImageRow) (Result, error)
	row      stages.ImageRow
	read     []int32 // the pixels that the evaluation in hand has read, as offsets

	reads  reads
	at     *cursor // nil if nothing can be remembered
	pixels []uint8
	labels []int32

	// A link is 0 where nothing is known, the position of a node, or minus the number of an answer.
	// A node is its pixel's offset and then a link for each level.
	nodes   []int32
	answers []Result
	roots   map[circumstances]int32 // the position of the first link
	last    circumstances
	root    int32 // that of last, or 0
}

// reads says which names an expression reads, apart from pixel.
type reads struct{ index, label, image, place bool }

func readsOf[Result any](expressions ...stages.Expr[stages.ImageRow, Result]) reads {
	some := func(name string) bool {
		readsIt := func(e stages.Expr[stages.ImageRow, Result]) bool { return e.Reads(name) }
		return slices.ContainsFunc(expressions, readsIt)
	}
	return reads{some("index"), some("label"), some("name") || some("image"), some("top") || some("left")}
}

// circumstances is what an expression reads of an image, apart from its pixels.
type circumstances struct{ label, image, top, left int }

// These bound a memo's memory.
const (
	mostLinks   = 1 << 22
	mostAnswers = 1 << 17
	memoBytes   = 2 * (4*mostLinks + 128*mostAnswers)
)

func newMemo[Result any](images *stages.Images, r reads, evaluate func(stages.ImageRow) (Result, error)) *memo[Result] {
	m := &memo[Result]{images: images, evaluate: evaluate, reads: r}
	m.row.Pixel = m.pixel
	if r.index || images.IsFloat() || images.Mixed() {
		return m
	}
	m.at = newCursor(images)
	m.pixels = basePixels[uint8](m.at)
	m.labels = m.at.Base.Labels().Codes
	m.nodes = make([]int32, 1)
	m.answers = make([]Result, 1)
	m.roots = map[circumstances]int32{}
	return m
}

// answerAt returns the answer for the image at a position, and its number in answers. That is 0 if it is not
// remembered.
func (m *memo[Result]) answerAt(position int) (answer Result, number int32, err error) {
	if m.at == nil {
		answer, err = m.evaluateAt(position)
		return answer, 0, err
	}
	m.at.moveTo(position)
	if now := m.circumstances(); now != m.last || m.root == 0 {
		m.last = now
		m.root = m.roots[now]
	}
	link, pixels := m.nodes[m.root], m.pixels[m.at.offset:]
	for link > 0 {
		link = m.nodes[link+1+int32(pixels[m.nodes[link]])]
	}
	if link < 0 {
		return m.answers[-link], -link, nil
	}
	answer, err = m.evaluateAt(position)
	if err != nil {
		return answer, 0, err
	}
	return answer, m.remember(answer, pixels), nil
}

func (m *memo[Result]) circumstances() (c circumstances) {
	if m.reads.label && len(m.labels) > 0 {
		c.label = int(m.labels[m.at.image])
	}
	if m.reads.image {
		c.image = m.at.image
	}
	if m.reads.place {
		place := m.at.place()
		c.top, c.left = place.Top, place.Left
	}
	return c
}

// remember adds the evaluation in hand to the tree, if there is room, and returns its answer's number.
func (m *memo[Result]) remember(answer Result, pixels []uint8) int32 {
	nodeSize := 1 + m.images.Levels
	if len(m.answers) == mostAnswers || len(m.nodes)+len(m.read)*nodeSize >= mostLinks {
		return 0
	}
	if m.root == 0 {
		m.root = m.newLinks(1)
		m.roots[m.last] = m.root
	}
	link := m.root
	for _, offset := range m.read {
		node := m.nodes[link]
		if node == 0 {
			node = m.newLinks(nodeSize)
			m.nodes[link], m.nodes[node] = node, offset
		}
		link = node + 1 + int32(pixels[offset])
	}
	number := int32(len(m.answers))
	m.answers = append(m.answers, answer)
	m.nodes[link] = -number
	return number
}

func (m *memo[Result]) newLinks(count int) (first int32) {
	m.nodes = append(m.nodes, make([]int32, count)...)
	return int32(len(m.nodes) - count)
}

func (m *memo[Result]) evaluateAt(position int) (Result, error) {
	m.row.Index = position
	if m.reads.label {
		m.row.Label = m.images.Label(position)
	}
	if m.reads.image {
		m.row.Name = m.images.Name(position)
	}
	if m.reads.image || m.reads.place {
		place := m.images.Place(position)
		m.row.Image, m.row.Top, m.row.Left = place.Image, place.Top+1, place.Left+1
	}
	m.read = m.read[:0]
	return m.evaluate(m.row)
}

// pixel is what the expression calls. Pixels outside the shape are always 0, so they are no part of what it read.
func (m *memo[Result]) pixel(row, column int) (any, error) {
	value, err := m.images.Pixel(m.row.Index, row, column)
	if err == nil && m.at != nil && m.images.Mask().Has((row-1)*m.images.Width+column-1) {
		m.read = append(m.read, int32((row-1)*m.at.Base.Width+column-1))
	}
	return value, err
}
