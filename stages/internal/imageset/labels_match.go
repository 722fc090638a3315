package imageset

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/delimited"
	"github.com/xp/xp/stages/internal/picture"
)

// This file matches the rows of a file of labels to images, by the rules under "A file of labels" in docs/data.md.

const nameColumnFix = "`name_column` says which column names the images, " +
	"and `name_column: none` takes the rows in order"

// namesOf returns a test for cells that name a picture: any file of that kind, or one of the images in any folder.
func namesOf(images *stages.Images) func(cell string) bool {
	stems := make(map[string]bool, len(images.Names()))
	for _, name := range images.Names() {
		stems[bareName(path.Base(name))] = true
	}
	return func(cell string) bool { return picture.HasExtension(cell) || stems[bareName(path.Base(cell))] }
}

func (t labelTable) hasFileNames(column int) bool {
	return slices.ContainsFunc(t.rows, func(row delimited.Row) bool { return picture.HasExtension(row.Cell(column)) })
}

// nameColumns returns the columns that most surely name the images. No other is ever tried, so that a missing row is
// not made up for by numbers that happen to match.
func (t labelTable) nameColumns(labels int) []int {
	rowNumbers := t.hasIndex && delimited.CountsUp(delimited.Column(t.rows, 0))
	columns := only(positions(len(t.header)), func(c int) bool { return c != labels && !(c == 0 && rowNumbers) })
	for _, isSurer := range []func(int) bool{
		t.hasFileNames,
		func(c int) bool { return slices.ContainsFunc(delimited.Column(t.rows, c), t.isName) },
		func(c int) bool { return isOneOf(t.header[c], nameHeadings) || isOneOf(t.header[c], idHeadings) },
	} {
		if surer := only(columns, isSurer); len(surer) > 0 {
			columns = surer
		}
	}
	return columns
}

// rowsOf returns each image's row. choice is the setting `name_column`.
func (t labelTable) rowsOf(images *stages.Images, choice any, labels int) ([]delimited.Row, error) {
	var columns []int
	if choice == nil {
		columns = t.nameColumns(labels)
	} else if column, err := chosenColumn("name_column", choice, t.header); err != nil {
		return nil, err
	} else if column >= 0 {
		columns = []int{column}
	}
	switch {
	case len(columns) == 0 || images.Names() == nil:
		return t.rowsInOrder(images.Count, columns)
	case len(columns) > 1:
		return nil, stages.BadSetting("name_column", "several of its columns may be names; "+nameColumnFix)
	}
	if rows, err := t.match(newNameIndex(t.rows, columns[0], path.Clean), labels, images.Names()); err == nil {
		return rows, nil
	}
	return t.match(newNameIndex(t.rows, columns[0], bareName), labels, images.Names())
}

// rowsInOrder is for where there is nothing to match. Ids that have been shuffled may stand for the images' places.
func (t labelTable) rowsInOrder(images int, idColumns []int) ([]delimited.Row, error) {
	if len(t.rows) != images {
		const fix = "`header` and `skip`, in `label_format: {…}`, say which lines are no labels"
		return nil, fmt.Errorf("%w; %s", countDiffers(len(t.rows), images), fix)
	}
	for _, column := range idColumns {
		ids := delimited.Column(t.rows, column)
		for i, id := range ids {
			if number, isNumber := delimited.Number(id); isNumber { // numpy.savetxt writes 2 as 2.000e+00
				ids[i] = stages.FormatCell(number)
			}
		}
		if !delimited.CountsUp(ids) && delimited.CountsUp(slices.SortedFunc(slices.Values(ids), compareNaturally)) {
			return nil, stages.BadSetting("name_column", "column %d counts the images in another order than its rows; "+
				"sort the rows by it, or set `name_column: none` to take them as they stand", column+1)
		}
	}
	return t.rows, nil
}

// match returns each name's row. A name may have several rows that agree, but a row cannot serve two names.
func (t labelTable) match(index nameIndex, labels int, names []string) ([]delimited.Row, error) {
	matched := make([]delimited.Row, len(names))
	owners := make([]string, len(t.rows))
	for i, name := range names {
		found := index.find(path.Join(t.folder, name))
		if found == nil { // a row for a stack stands for all its pages
			name = fileOfPage(name)
			found = index.find(path.Join(t.folder, name))
		}
		if found == nil {
			return nil, t.missingRow(index, name)
		}
		matched[i] = t.rows[found[0]]
		for _, r := range found {
			row := t.rows[r]
			if row.Cell(labels) != matched[i].Cell(labels) {
				return nil, fmt.Errorf("lines %d and %d give %s different labels", matched[i].Line, row.Line, name)
			}
			if owners[r] != "" && owners[r] != name {
				return nil, fmt.Errorf("line %d may mean %s or %s; give their folders too", row.Line, owners[r], name)
			}
			owners[r] = name
		}
	}
	return matched, nil
}

func (t labelTable) missingRow(index nameIndex, name string) error {
	elsewhere := index.find(name)
	if elsewhere == nil {
		return fmt.Errorf("it has no row for %s; %s", name, nameColumnFix)
	}
	const problem = "it has no row for %s, and line %d is about another folder; " +
		"if that is the same one, give its name as `name_prefix`"
	return fmt.Errorf(problem, path.Join(t.folder, name), t.rows[elsewhere[0]].Line)
}

// nameIndex finds the rows whose cell is a name, with more or fewer of its folders.
type nameIndex struct {
	form           func(string) string
	whole, endings map[string][]int
}

func newNameIndex(rows []delimited.Row, column int, form func(string) string) nameIndex {
	index := nameIndex{form, make(map[string][]int, len(rows)), map[string][]int{}}
	for r, row := range rows {
		name := form(strings.ReplaceAll(row.Cell(column), `\`, "/"))
		index.whole[name] = append(index.whole[name], r)
		for strings.Contains(name, "/") {
			_, name, _ = strings.Cut(name, "/")
			index.endings[name] = append(index.endings[name], r)
		}
	}
	return index
}

func (x nameIndex) find(name string) []int {
	name = x.form(name)
	if x.whole[name] == nil && x.endings[name] != nil {
		return x.endings[name]
	}
	for x.whole[name] == nil && strings.Contains(name, "/") {
		_, name, _ = strings.Cut(name, "/")
	}
	return x.whole[name]
}

// bareName leaves out a picture's extension, and the leading zeros of a number, which pandas and Excel drop.
func bareName(name string) string {
	if picture.HasExtension(name) {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	folder, stem := path.Split(path.Clean(name))
	if leadingDigits(stem) == len(stem) {
		stem = cmp.Or(strings.TrimLeft(stem, "0"), "0")
	}
	return folder + stem
}
