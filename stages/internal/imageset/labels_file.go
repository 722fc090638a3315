package imageset

import (
	"cmp"
	"errors"
	"fmt"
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

func (l *loader) readLabels(path string, images *stages.Images) (stages.Labels, error) {
	s, err := l.open(path)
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
	content, err := l.readAll(s)
	if err != nil {
		return stages.Labels{}, err
	}
	const expansion = 40 // a short line becomes a row and a place in an index
	if err := l.reserve(expansion * float64(len(content))); err != nil {
		return stages.Labels{}, err
	}
	settings, _ := delimited.SettingsOf(l.LabelFormat) // they have been checked
	file := delimited.File{Name: path, Content: content, Settings: settings, Headless: true}
	table, err := l.readLabelTable(file, images)
	if _, namesSetting := errors.AsType[*stages.SettingError](err); namesSetting {
		return stages.Labels{}, fmt.Errorf("%v, in `label_format: {…}`", err)
	} else if err != nil {
		return stages.Labels{}, err
	}
	table.folder = cmp.Or(strings.ReplaceAll(l.NamePrefix, `\`, "/"), l.picturesIn)
	texts, err := l.labelsOfTable(table, images)
	if err != nil {
		return stages.Labels{}, err
	}
	return l.checkedLabels(texts)
}

// labelTable is a list of labels, or a table with a column of them.
type labelTable struct {
	header    []string // each is empty if there is none
	hasHeader bool
	rows      []delimited.Row
	folder    string // what stands above the images' names, in a row that has more folders than they do
}

func (l *loader) readLabelTable(file delimited.File, images *stages.Images) (labelTable, error) {
	file.IsName = func(word string) bool {
		isStem := func(name string) bool { return withoutExtension(name) == word }
		return picture.HasExtension(word) || slices.ContainsFunc(images.Names(), isStem)
	}
	document, err := file.Open()
	if err != nil {
		return labelTable{}, err
	}
	var rows []delimited.Row
	scanner := document.Scan()
	for scanner.Next() {
		rows = append(rows, scanner.Row.Clone())
	}
	if scanner.Err != nil || len(rows) == 0 {
		return labelTable{}, cmp.Or(scanner.Err, countDiffers(0, images.Count))
	}
	if len(rows) == 1 && rows[0].Width() == images.Count && !slices.ContainsFunc(rows[0].Cells, picture.HasExtension) {
		return listAcross(rows[0]), nil
	}
	table := labelTable{rows: rows}
	if file.Header != nil {
		table.hasHeader = *file.Header
	} else {
		table.hasHeader = document.Marked || l.isLabelsHeader(rows, images.Count)
	}
	header, _, shape, err := document.Split(table.hasHeader)
	if table.hasHeader {
		table.rows = rows[1:]
	}
	for i := 0; i < len(table.rows) && err == nil; i++ {
		err = shape.Check(&table.rows[i])
	}
	table.header = usedColumns(header, table.rows)
	return table, err
}

func listAcross(row delimited.Row) labelTable {
	table := labelTable{header: []string{""}}
	for _, cell := range row.Cells[:row.Width()] {
		table.rows = append(table.rows, delimited.Row{Cells: []string{cell}, Line: row.Line})
	}
	return table
}

// usedColumns leaves out the empty columns that a spreadsheet adds at the end.
func usedColumns(header []string, rows []delimited.Row) []string {
	for len(header) > 1 && header[len(header)-1] == "" {
		if slices.ContainsFunc(rows, func(row delimited.Row) bool { return row.Width() >= len(header) }) {
			break
		}
		header = header[:len(header)-1]
	}
	return header
}

// isLabelsHeader reports whether the first row is unlike the others: by a known heading, by standing above numbers or
// pictures' names, or by being the one row too many.
func (l *loader) isLabelsHeader(rows []delimited.Row, images int) bool {
	first := rows[0]
	last := max(0, first.Width()-1)
	switch {
	case first.Cells[0] == "" && len(first.Cells) > 1:
		return true
	case first.HasNumber() || slices.ContainsFunc(first.Cells, picture.HasExtension):
		return false
	case slices.Contains(delimited.Column(rows[1:], last), first.Cells[last]):
		return false
	case slices.ContainsFunc(first.Cells, isLabelHeading) || delimited.StandsAboveNumbers(rows):
		return true
	case len(rows) > 1 && slices.ContainsFunc(rows[1].Cells, picture.HasExtension):
		return true
	case len(rows) == images+1:
		l.work.Note("the labels have one line more than there are images, so %q is their heading", first.Cells[last])
		return true
	}
	return false
}

// labelsOfTable returns each image's label.
func (l *loader) labelsOfTable(table labelTable, images *stages.Images) ([]string, error) {
	column, err := table.labelColumn(l.LabelColumn)
	if err != nil {
		return nil, err
	}
	rows, err := l.rowsOfImages(table, column, images)
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		if row.Cell(column) == "" {
			return nil, fmt.Errorf("line %d needs a label in column %d", row.Line, column+1)
		}
	}
	return delimited.Column(rows, column), nil
}

func (t labelTable) labelColumn(choice any) (int, error) {
	column, err := labelColumn(choice, t.header)
	if err != nil || column >= 0 {
		return column, err
	}
	others, last := t.columnsOfRank(otherColumn, -1), len(t.header)-1
	switch {
	case choice == nil && len(others) == 1:
		return others[0], nil
	case choice == nil && len(t.header) <= 2 && t.rankOf(last) != fileColumn && !isOneOf(t.header[last], idHeadings):
		return last, nil
	}
	return 0, stages.BadSetting("label_column", "no column is headed label; say which holds the labels with `label_column`")
}
