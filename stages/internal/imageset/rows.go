package imageset

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/delimited"
	"github.com/xp/xp/stages/internal/ndarray"
	"github.com/xp/xp/stages/internal/pack"
)

// fromRows reads a table with a row for each image, in pieces on threads.
func (l *loader) fromRows(file delimited.File) (*stages.Images, error) {
	err := l.Allow("a table", "range", "header", "separator", "decimal", "skip", "row_names", "label_column")
	if err != nil {
		return nil, err
	}
	document, err := file.Open()
	if err != nil {
		return nil, err
	}
	body, plan, shape, err := l.planRows(document)
	if err != nil {
		return nil, err
	}
	pieces := cut(body)
	parsers := make([]rowParser, len(pieces))
	err = l.eachCounted(len(pieces), 1, func(_, i int) error {
		parser := rowParser{columns: plan, spans: plan.spans(), shape: shape, settings: l.Settings, reserve: l.reserve}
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

// planRows returns the rows below any header, and how to read them.
func (l *loader) planRows(
	document delimited.Document,
) (body delimited.Document, plan columns, shape delimited.Shape, err error) {
	head, hasHeader := document.Head(), false
	if len(head) > 0 {
		if hasHeader, err = l.isHeader(document, head); err != nil {
			return body, plan, shape, err
		}
	}
	header, body, shape, err := document.Split(hasHeader)
	if err != nil {
		return body, plan, shape, err
	}
	rows := body.Scan()
	if !rows.Next() {
		return body, plan, shape, cmp.Or(rows.Err, errors.New("it has a header, and no images below it"))
	}
	shape.Most = shape.Least // a column without a heading or a first value holds nothing
	plan, err = l.planColumns(header[:shape.Most], hasHeader, body.Head())
	return body, plan, shape, err
}

// cut divides a document at the ends of lines.
func cut(document delimited.Document) (pieces []delimited.Document) {
	const size = 1 << 19
	for document.Text != "" {
		piece := document
		if end := strings.IndexByte(piece.Text[min(size, len(piece.Text)):], '\n'); end >= 0 {
			piece.Text = piece.Text[:size+end+1]
		}
		pieces = append(pieces, piece)
		document.Text = document.Text[len(piece.Text):]
		document.Line += strings.Count(piece.Text, "\n")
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
			parser.bytes = pack.Raw(appendAsFloats(parser.floats, parser.bytes))
		}
		rest = rest[copy(rest, parser.bytes):]
	}
	if plan.unproven {
		if len(labels) > 1 && delimited.CountsUp(labels) {
			return nil, stages.BadSetting("label_column", "its first column counts up, "+
				"so it may number the rows or label them; set `label_column` to none or first")
		}
		if first, last, proven := outerColumns(labels, array); !proven {
			if err := checkLabelsAreFirst(first, last); err != nil {
				return nil, err
			}
		}
	}
	shape := stages.Shape{Count: count, Height: height, Width: width, Levels: 256}
	images, err := l.toPixels(array, layout{Shape: shape, channels: 1})
	if err != nil {
		return nil, err
	}
	coded, err := l.checkedLabels(labels)
	return images.WithLabels(coded, names), err
}

// outerColumns returns the first column, which was taken for labels, and the last. A word in the first proves it right.
func outerColumns(labels []string, array *ndarray.Array) (first, last []float64, proven bool) {
	first, last = make([]float64, len(labels)), make([]float64, len(labels))
	size := array.Len() / len(labels)
	for i, label := range labels {
		number, isNumber := delimited.Number(label)
		if !isNumber || math.IsNaN(number) {
			return nil, nil, true
		}
		first[i] = number
		array.Floats(last[i:i+1], (i+1)*size-1)
	}
	return first, last, false
}
