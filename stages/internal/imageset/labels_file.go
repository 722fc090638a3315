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
	file.IsName = namesOf(images)
	table, err := readLabelTable(file, images.Count)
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
	header []string // each is empty if there is none
	rows   []delimited.Row
	// hasIndex means that the first column is the one that pandas and R add.
	hasIndex bool
	isName   func(cell string) bool
	folder   string // what stands above the images' names, in a row that has more folders than they do
}

func readLabelTable(file delimited.File, images int) (labelTable, error) {
	document, err := file.Open()
	if err != nil {
		return labelTable{}, err
	}
	head := document.Head()
	if len(head) == 1 && head[0].Width() == images && !slices.ContainsFunc(head[0].Cells, picture.HasExtension) {
		return listAcross(head[0]), nil
	}
	hasHeader := document.Marked || len(head) > 0 && hasLabelsHeader(file, head)
	if file.Header != nil {
		hasHeader = *file.Header
	}
	header, body, shape, err := document.SplitFilled(hasHeader)
	if err != nil {
		return labelTable{}, err
	}
	rows, err := body.Rows(shape)
	hasIndex := hasHeader && len(header) > 1 && (delimited.IsIndexName(header[0]) || header[0] == "index")
	return labelTable{header: header, rows: rows, hasIndex: hasIndex, isName: file.IsName}, err
}

func listAcross(row delimited.Row) labelTable {
	table := labelTable{header: []string{""}}
	for _, cell := range row.Cells[:row.Width()] {
		table.rows = append(table.rows, delimited.Row{Cells: []string{cell}, Line: row.Line})
	}
	return table
}

// hasLabelsHeader reports whether the first row has a known heading, or stands above numbers or images' names.
func hasLabelsHeader(file delimited.File, rows []delimited.Row) bool {
	first := rows[0].Cells
	hasHeading := slices.ContainsFunc(first, isLabelHeading) || file.Headings(rows) > 0
	return first[0] == "" && len(first) > 1 || hasHeading && !slices.ContainsFunc(first, file.IsData)
}

// labelsOfTable returns each image's label.
func (l *loader) labelsOfTable(table labelTable, images *stages.Images) ([]string, error) {
	column, err := table.labelColumn(l.LabelColumn)
	if err != nil {
		return nil, err
	}
	rows, err := table.rowsOf(images, l.NameColumn, column)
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

// labelColumn returns the column that is declared to hold the labels, or else the last of one or two.
func (t labelTable) labelColumn(choice any) (int, error) {
	column, err := labelColumn(choice, t.header)
	if err != nil || column >= 0 {
		return column, err
	}
	last := len(t.header) - 1
	fewColumns := last < 2 || last == 2 && t.hasIndex
	if choice == nil && fewColumns && !t.hasFileNames(last) && !isSideHeading(t.header[last]) {
		return last, nil
	}
	return 0, stages.BadSetting("label_column", "no column is headed label; say which holds them with `label_column`")
}
