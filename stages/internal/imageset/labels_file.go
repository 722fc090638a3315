package imageset

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/delimited"
	"github.com/xp/xp/stages/internal/picture"
)

// withLabelsFrom labels images from a file of its own.
func (l *loader) withLabelsFrom(file string, images *stages.Images) (*stages.Images, error) {
	labels, err := l.readLabels(file, images)
	if err != nil {
		return nil, err
	}
	return images.WithLabels(labels, images.Names()), nil
}

func (l *loader) readLabels(file string, images *stages.Images) (stages.Labels, error) {
	s, err := l.open(file)
	if err != nil {
		return stages.Labels{}, err
	}
	defer s.file.Close()
	if s.isArray() {
		array, err := l.readArray(s)
		if err != nil {
			return stages.Labels{}, err
		}
		return l.labelsOfArray(array, images.Count)
	}
	document, err := l.readText(s)
	if err != nil {
		return stages.Labels{}, err
	}
	if err := l.reserve(16 * float64(len(document.Text))); err != nil {
		return stages.Labels{}, err
	}
	var rows []delimited.Record
	for row, err := range document.Records() {
		if err != nil {
			return stages.Labels{}, err
		}
		rows = append(rows, row)
	}
	texts, err := l.labelsOfRows(rows, images)
	if err != nil {
		return stages.Labels{}, err
	}
	return l.checkedLabels(texts)
}

// labelsOfRows reads a list, across or down, or a table. A table that names the pictures' files may be in any order.
func (l *loader) labelsOfRows(rows []delimited.Record, images *stages.Images) ([]string, error) {
	if len(rows) == 0 {
		return nil, countDiffers(0, images.Count)
	}
	width := rows[0].Width()
	if len(rows) == 1 && width == images.Count {
		return rows[0].Cells[:width], nil
	}
	var header []string
	if isLabelsHeader(rows, images.Count) {
		header, rows = rows[0].Cells[:width], rows[1:]
	}
	column := namedLabelColumn(header)
	if l.LabelColumn != nil {
		var err error
		if column, err = l.chosenLabelColumn(header, width); err != nil {
			return nil, err
		}
	} else if column < 0 && width <= 2 {
		column = width - 1
	}
	if column < 0 {
		return nil, errors.New("it has several columns; say which holds the labels with `label_column`")
	}
	for _, row := range rows {
		if row.Width() > width || row.Width() <= column || row.Cells[column] == "" {
			return nil, fmt.Errorf("line %d needs a label in column %d of %d", row.Line, column+1, width)
		}
	}
	rows, err := matchNames(rows, column, images.Names())
	if err != nil {
		return nil, err
	}
	if len(rows) != images.Count {
		return nil, countDiffers(len(rows), images.Count)
	}
	texts := make([]string, len(rows))
	for i, row := range rows {
		texts[i] = row.Cells[column]
	}
	return texts, nil
}

// isLabelsHeader tells a header by a name for labels, by words above numbers or file names, or by being
// the one row too many and like no other.
func isLabelsHeader(rows []delimited.Record, images int) bool {
	first, rest := rows[0], rows[1:]
	if first.Cells[0] == "" {
		return true
	}
	if first.HasNumber() || slices.ContainsFunc(first.Cells, picture.HasExtension) {
		return false
	}
	last := first.Width() - 1
	recurs := slices.ContainsFunc(rest, func(r delimited.Record) bool { return r.Width() > last && r.Cells[last] == first.Cells[last] })
	aboveData := len(rest) > 0 && (rest[0].HasNumber() || slices.ContainsFunc(rest[0].Cells, picture.HasExtension))
	return !recurs && (namedLabelColumn(first.Cells) >= 0 || aboveData || len(rest) == images)
}

// matchNames puts the rows in the order of names, if a column holds those: whole, without folders, or without extensions too.
func matchNames(rows []delimited.Record, labelColumn int, names []string) ([]delimited.Record, error) {
	if len(names) == 0 || len(rows) == 0 {
		return rows, nil
	}
	stem := func(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }
	var missing error
	for column, cell := range rows[0].Cells {
		if column == labelColumn {
			continue
		}
		for _, form := range []func(string) string{path.Clean, path.Base, stem} {
			byName := map[string]delimited.Record{}
			for _, row := range rows {
				if column < len(row.Cells) {
					byName[form(strings.ReplaceAll(row.Cells[column], `\`, "/"))] = row
				}
			}
			matched := make([]delimited.Record, 0, len(names))
			for _, name := range names {
				row, found := byName[form(name)]
				if !found {
					if picture.HasExtension(cell) {
						missing = fmt.Errorf("it has no row for %s", name)
					}
					break
				}
				delete(byName, form(name))
				matched = append(matched, row)
			}
			if len(matched) == len(names) {
				return matched, nil
			}
		}
	}
	return rows, missing
}
