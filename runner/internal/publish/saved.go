package publish

// This file reads values back from the files that a version has saved.

import (
	"bytes"
	"context"
	"encoding/csv"
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/stages"
)

// Saved returns the results that a version holds. Only one that ended well, and is as it was written, will do.
func Saved(version results.Version, origin Origin) (Results, error) {
	m, err := version.Manifest()
	switch {
	case err != nil:
		return Results{}, err
	case !version.ManifestIntact():
		return Results{}, fmt.Errorf("%s has been changed since it was written", version.Path(results.ManifestFile))
	case m.Status != results.OK:
		return Results{}, fmt.Errorf("%s has the status %s, so it cannot be published", version.Name(), m.Status)
	}
	saved := savedValues{version: version, swept: m.Swept}
	return Results{Version: version, Manifest: m, Value: saved.value, Origin: origin}, nil
}

type savedValues struct {
	version results.Version
	swept   []string
}

func (s savedValues) value(step *results.Step, declared stages.Output, as *stages.Type) (stages.Value, error) {
	files := step.FilesOf(declared.Name)
	if len(files) == 0 {
		return nil, fmt.Errorf("%s did not save %s.%s, so only a run can give it",
			s.version.Name(), step.Stage, declared.Name)
	}
	for _, file := range files {
		if err := s.checkIntact(file); err != nil {
			return nil, err
		}
	}
	switch {
	case as == stages.FileType, step.Output(declared.Name).Path != "":
		return s.programsFile(files, declared, as)
	case as == stages.FigureType:
		return s.figure(files)
	}
	return s.table(files[0])
}

func (s savedValues) checkIntact(file results.File) error {
	if !file.Regular() {
		return nil
	}
	location := s.version.Path(file.Path)
	hash, err := digest.SumFile(location)
	if err != nil {
		return fmt.Errorf("%s cannot be read: %w", location, withoutPath(err))
	}
	if hash != file.Hash {
		return fmt.Errorf("%s has been changed since it was written", location)
	}
	return nil
}

// programsFile returns what a program wrote, or a view of it.
func (s savedValues) programsFile(files []results.File, declared stages.Output, as *stages.Type) (stages.Value, error) {
	location := files[0].Path
	for range files[0].Depth {
		location = path.Dir(location)
	}
	file, err := stages.FileAt(s.version.Path(location))
	if err != nil {
		return nil, err
	}
	if view := declared.View(as); view != nil {
		return view.Read(context.Background(), stages.NewWork(1), file)
	}
	return file, nil
}

// figure puts the forms of each picture together again.
func (s savedValues) figure(files []results.File) (stages.Value, error) {
	figure := stages.NewFigure()
	for i, file := range files {
		if i == 0 || file.Member != files[i-1].Member {
			figure.Pictures = append(figure.Pictures, stages.Picture{Name: file.Member, Caption: file.Caption})
		}
		data, err := os.ReadFile(s.version.Path(file.Path))
		if err != nil {
			return nil, err
		}
		picture := &figure.Pictures[len(figure.Pictures)-1]
		switch formOf(file.Path) {
		case pngForm:
			picture.PNG = data
		case svgForm:
			picture.SVG = data
		case pdfForm:
			picture.PDF = data
		}
	}
	return figure, nil
}

// table reverses Table.WriteSpreadsheet.
func (s savedValues) table(file results.File) (stages.Value, error) {
	text, err := os.ReadFile(s.version.Path(file.Path))
	if err != nil {
		return nil, err
	}
	records, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	if err != nil {
		return nil, err
	}
	if len(records) == 0 {
		return stages.NewTable(nil, nil), nil
	}
	headings, records := records[0], records[1:]
	columns := file.Columns
	if len(columns) != len(headings) {
		columns = s.describeColumns(headings, records)
	}
	rows := make([][]any, len(records))
	for y, record := range records {
		for c, text := range record {
			value, _ := parseCell(text, columns[c].Kind)
			rows[y] = append(rows[y], value)
		}
	}
	t := stages.NewTable(columnNames(columns), rows)
	copy(t.Columns, columns)
	return t, nil
}

// describeColumns is for a manifest that does not describe them. Each gets the narrowest kind that all its cells have.
func (s savedValues) describeColumns(headings []string, records [][]string) []stages.Column {
	var columns []stages.Column
	for c, heading := range headings {
		kinds := []stages.CellKind{stages.IntCells, stages.FloatCells, stages.BoolCells, stages.TextCells}
		for _, record := range records {
			kinds = slices.DeleteFunc(kinds, func(kind stages.CellKind) bool {
				_, fits := parseCell(record[c], kind)
				return !fits
			})
		}
		name := withoutFormulaGuard(heading)
		columns = append(columns, stages.Column{Name: name, Kind: kinds[0], Parameter: slices.Contains(s.swept, name)})
	}
	return columns
}

// parseCell reads a cell of a kind. What does not fit the kind stays text. A number fits only as xp would write it,
// so 007 is none.
func parseCell(text string, kind stages.CellKind) (value any, fits bool) {
	if text == "" {
		return nil, true
	}
	if n, err := strconv.Atoi(text); err == nil && kind.Numeric() {
		return n, stages.FormatCell(n) == text
	}
	if x, err := strconv.ParseFloat(text, 64); err == nil && kind == stages.FloatCells {
		return x, stages.FormatCell(x) == text
	}
	if kind == stages.BoolCells && (text == "true" || text == "false") {
		return text == "true", true
	}
	return withoutFormulaGuard(text), kind == stages.TextCells
}

// withoutFormulaGuard takes away the apostrophe that keeps a spreadsheet from running text as a formula.
func withoutFormulaGuard(text string) string {
	rest, hasApostrophe := strings.CutPrefix(text, "'")
	if hasApostrophe && strings.IndexAny(strings.TrimLeft(rest, " "), "=+-@\t\r") == 0 {
		return rest
	}
	return text
}
