package imageset

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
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
	body, plan, shape, err := l.planRows(file, document)
	if err != nil {
		return nil, err
	}
	pieces := cut(body)
	parsers := make([]rowParser, len(pieces))
	err = l.eachCounted(len(pieces), 1, func(_, i int) error {
		parser := rowParser{columns: plan, spans: plan.spans(), shape: shape, settings: l.Settings, reserve: l.reserve}
		err := parser.parse(pieces[i])
		parsers[i] = parser
		if err == nil && !slices.IsSorted(plan.order) {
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
	file delimited.File, document delimited.Document,
) (body delimited.Document, plan columns, shape delimited.Shape, err error) {
	hasHeader := document.Marked
	if l.Header != nil {
		hasHeader = *l.Header
	} else if head := document.Head(); !hasHeader && len(head) > 0 {
		hasHeader, err = hasPixelHeader(file, head)
		if err != nil {
			return body, plan, shape, err
		}
	}
	header, body, shape, err := document.SplitFilled(hasHeader)
	if err != nil {
		return body, plan, shape, err
	}
	rows := body.Scan()
	if !rows.Next() {
		return body, plan, shape, cmp.Or(rows.Err, errors.New("it has a header, and no images below it"))
	}
	plan, err = l.planColumns(header, hasHeader, body.Head())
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
	count := 0
	array := &ndarray.Array{Kind: ndarray.Unsigned, Size: 1}
	for _, parser := range parsers {
		count += (len(parser.bytes) + len(parser.floats)) / plan.pixels
		labelRuns = append(labelRuns, parser.labels)
		nameRuns = append(nameRuns, parser.names)
		if parser.floats != nil {
			array.Kind = ndarray.Float
			array.Size = 8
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
		if err := checkLabelsAreFirst(labels, lastPixels(array)); err != nil {
			return nil, err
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

// lastPixels returns the table's last column.
func lastPixels(array *ndarray.Array) []string {
	cells := make([]string, array.Shape[0])
	size := array.Len() / len(cells)
	var pixel [1]float64
	for i := range cells {
		array.Floats(pixel[:], (i+1)*size-1)
		cells[i] = strconv.FormatFloat(pixel[0], 'g', -1, 64)
	}
	return cells
}
