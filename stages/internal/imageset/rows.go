package imageset

import (
	"bytes"
	"errors"
	"slices"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/delimited"
	"github.com/xp/xp/stages/internal/ndarray"
)

// fromRows reads a table with a row for each image, in pieces on threads.
func (l *loader) fromRows(document delimited.Document) (*stages.Images, error) {
	if err := l.Allow("a table", "range", "header", "label_column"); err != nil {
		return nil, err
	}
	head := document.Head(8)
	if len(head) == 0 {
		for _, err := range document.Records() {
			return nil, err
		}
		return nil, errors.New("it is empty")
	}
	hasHeader, err := l.isHeader(head)
	if err != nil {
		return nil, err
	}
	var header []string
	if hasHeader {
		head[0].Cells = head[0].Cells[:head[0].Width()]
		header, document, head = head[0].Headings(), head[0].Rest, head[1:]
	}
	plan, err := l.planColumns(header, head)
	if err != nil {
		return nil, err
	}
	pieces := cut(document)
	parsers := make([]rowParser, len(pieces))
	l.work.Expect(len(pieces))
	err = l.work.Each(l.ctx, len(pieces), 1, func(_, i, _ int) error {
		defer l.work.Advance(1)
		parser := rowParser{columns: plan, reserve: l.reserve}
		err := parser.parse(pieces[i])
		parsers[i] = parser
		if err == nil && plan.order != nil {
			reorder(parser.bytes, plan.order)
			reorder(parser.floats, plan.order)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return l.join(parsers, plan)
}

// cut divides a document at the ends of lines.
func cut(document delimited.Document) (pieces []delimited.Document) {
	const size = 1 << 19
	for len(document.Text) > 0 {
		piece := document
		if end := bytes.IndexByte(piece.Text[min(size, len(piece.Text)):], '\n'); end >= 0 {
			piece.Text = piece.Text[:size+end+1]
		}
		pieces = append(pieces, piece)
		document.Text, document.Line = document.Text[len(piece.Text):], document.Line+bytes.Count(piece.Text, []byte("\n"))
	}
	return pieces
}

func reorder[P stages.Pixel](pixels []P, order []int) {
	written := make([]P, len(order))
	for image := range slices.Chunk(pixels, len(order)) {
		copy(written, image)
		for i, place := range order {
			image[i] = written[place]
		}
	}
}

// join makes images of what the parsers read.
func (l *loader) join(parsers []rowParser, plan columns) (*stages.Images, error) {
	var labelRuns, nameRuns [][]string
	count, array := 0, &ndarray.Array{Kind: ndarray.Unsigned, Size: 1}
	for _, parser := range parsers {
		count += (len(parser.bytes) + len(parser.floats)) / plan.pixels
		labelRuns, nameRuns = append(labelRuns, parser.labels), append(nameRuns, parser.names)
		if parser.floats != nil {
			array.Kind, array.Size = ndarray.Float, 8
		}
	}
	labels, names := slices.Concat(labelRuns...), slices.Concat(nameRuns...)
	height, width := l.shapeOfRow(plan.pixels)
	array.Shape = []int{count, height, width}
	var err error
	if array.Data, err = stages.Make[byte](l.ctx, l.work, "its images", array.Len(), array.Size); err != nil {
		return nil, err
	}
	rest := array.Data
	for _, parser := range parsers {
		if array.Kind == ndarray.Float {
			parser.bytes = stages.Raw(appendAsFloats(parser.floats, parser.bytes))
		}
		rest = rest[copy(rest, parser.bytes):]
	}
	if plan.guessed && !l.Labels.Given() && labelsSeemLast(labels, array) {
		return nil, errors.New("its first column is always 0 and its last looks like labels; set `label_column` to last or first")
	}
	images, err := l.toPixels(array, layout{Shape: stages.Shape{Count: count, Height: height, Width: width, Levels: 256}, channels: 1})
	if err != nil {
		return nil, err
	}
	coded, err := l.checkedLabels(labels)
	return images.WithLabels(coded, names), err
}

// labelsSeemLast reports whether the supposed labels look like a blank corner, and the last pixel like classes.
func labelsSeemLast(labels []string, array *ndarray.Array) bool {
	const mostClasses = 100
	if len(labels) < 2 || slices.ContainsFunc(labels, func(label string) bool { value, ok := delimited.Number(label); return !ok || value != 0 }) {
		return false
	}
	lit, last := 0, make([]float64, 1)
	for i := range labels {
		array.Floats(last, (i+1)*array.Len()/len(labels)-1)
		if last[0] > mostClasses || last[0] != float64(int(last[0])) {
			return false
		}
		if last[0] > 0 {
			lit++
		}
	}
	return 4*lit >= len(labels)
}
