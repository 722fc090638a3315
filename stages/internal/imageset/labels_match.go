package imageset

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/delimited"
	"github.com/xp/xp/stages/internal/picture"
)

// rank says how surely a column names the images. Only the columns of the surest rank are tried, so that a missing
// row is never made up for by numbers that happen to match.
type rank int

const (
	fileColumn rank = iota
	idColumn
	otherColumn
	indexColumn // pandas' or R's, once the rows have been sorted or filtered
	rowNumbers
)

func (t labelTable) rankOf(column int) rank {
	heading, cells := t.header[column], delimited.Column(t.rows, column)
	isIndex := t.hasHeader && column == 0 && delimited.IsIndexName(heading) || isOneOf(heading, []string{"index"})
	switch {
	case isOneOf(heading, fileHeadings) || slices.ContainsFunc(cells, picture.HasExtension):
		return fileColumn
	case isOneOf(heading, idHeadings) || isOneOf(heading, nameHeadings):
		return idColumn
	case !isIndex:
		return otherColumn
	case delimited.CountsUp(cells):
		return rowNumbers
	}
	return indexColumn
}

func (t labelTable) columnsOfRank(wanted rank, except int) (columns []int) {
	for column := range t.header {
		if column != except && t.rankOf(column) == wanted {
			columns = append(columns, column)
		}
	}
	return columns
}

// nameColumns returns the columns that may name the images.
func (t labelTable) nameColumns(choice any, labels int) ([]int, error) {
	if choice != nil {
		column, err := chosenColumn("name_column", choice, t.header)
		if column < 0 {
			return nil, err
		}
		return []int{column}, err
	}
	for rank := range rowNumbers {
		if columns := t.columnsOfRank(rank, labels); columns != nil {
			return columns, nil
		}
	}
	return nil, nil
}

const nameColumnFix = "`name_column` says which column names the images, and `name_column: none` takes the rows in order"

// rowsOfImages returns each image's row.
func (l *loader) rowsOfImages(table labelTable, labels int, images *stages.Images) ([]delimited.Row, error) {
	columns, err := table.nameColumns(l.NameColumn, labels)
	switch {
	case err != nil:
		return nil, err
	case columns != nil && images.Names() != nil:
		return table.matchAny(columns, labels, images.Names())
	case len(table.rows) != images.Count:
		const fix = "`header` and `skip`, in `label_format: {…}`, say which lines are no labels"
		return nil, fmt.Errorf("%w; %s", countDiffers(len(table.rows), images.Count), fix)
	case columns == nil || l.NameColumn == nil && table.rankOf(columns[0]) == otherColumn:
		return table.rows, nil
	}
	// Images without names have only their places, which ids may or may not stand for.
	rows, err := table.matchAny(columns, labels, places(images.Count, 0))
	if err != nil {
		rows, err = table.matchAny(columns, labels, places(images.Count, 1))
	}
	if l.NameColumn != nil {
		return rows, err
	}
	if err == nil && !sameLabels(rows, table.rows, labels) {
		return nil, stages.BadSetting("name_column",
			"its ids count the images in another order than its rows; "+nameColumnFix)
	}
	return table.rows, nil
}

func places(count, first int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = strconv.Itoa(first + i)
	}
	return names
}

func sameLabels(a, b []delimited.Row, labels int) bool {
	return slices.Equal(delimited.Column(a, labels), delimited.Column(b, labels))
}

// matchAny returns each name's row, by those columns that have all the names.
func (t labelTable) matchAny(columns []int, labels int, names []string) ([]delimited.Row, error) {
	var matched []delimited.Row
	var nearest mismatch
	for _, column := range columns {
		for _, form := range []func(string) string{path.Clean, withoutExtension, withoutPadding} {
			rows, failure := t.match(newNameIndex(t.rows, column, form), labels, names)
			if failure.problem != "" {
				if nearest.problem == "" || failure.image > nearest.image {
					nearest = failure
				}
				continue
			}
			if matched != nil && !sameLabels(rows, matched, labels) {
				return nil, stages.BadSetting("name_column", "two of its columns name all the images; "+nameColumnFix)
			}
			matched = rows
			break
		}
	}
	if matched == nil {
		return nil, fmt.Errorf("%s; %s", nearest.problem, nameColumnFix)
	}
	return matched, nil
}

// mismatch is the first image that has no row of its own.
type mismatch struct {
	image   int
	problem string
}

func (t labelTable) match(index nameIndex, labels int, names []string) ([]delimited.Row, mismatch) {
	matched := make([]delimited.Row, len(names))
	owners := make([]string, len(t.rows))
	for i, name := range names {
		found := index.find(path.Join(t.folder, name))
		if found == nil { // a row for a stack stands for all its pages
			name = fileOfPage(name)
			found = index.find(path.Join(t.folder, name))
		}
		if found == nil {
			return nil, mismatch{i, t.describeMissing(index, name)}
		}
		matched[i] = t.rows[found[0]]
		for _, r := range found {
			row := t.rows[r]
			if row.Cell(labels) != matched[i].Cell(labels) {
				problem := fmt.Sprintf("lines %d and %d give %s different labels", matched[i].Line, row.Line, name)
				return nil, mismatch{i, problem}
			}
			if owners[r] != "" && owners[r] != name {
				return nil, mismatch{i, fmt.Sprintf("line %d may mean %s or %s", row.Line, owners[r], name)}
			}
			owners[r] = name
		}
	}
	return matched, mismatch{}
}

func (t labelTable) describeMissing(index nameIndex, name string) string {
	elsewhere := index.find(name)
	if elsewhere == nil {
		return "it has no row for " + name
	}
	return fmt.Sprintf("it has no row for %s, and line %d is about another folder; "+
		"if that is the same one, give its name as `name_prefix`", path.Join(t.folder, name), t.rows[elsewhere[0]].Line)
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

func withoutExtension(name string) string {
	if picture.HasExtension(name) {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	return path.Clean(name)
}

// withoutPadding makes 007.png the same as 7, which is what is left of it after pandas or Excel has had the table.
func withoutPadding(name string) string {
	folder, stem := path.Split(withoutExtension(name))
	if leadingDigits(stem) == len(stem) {
		stem = "0" + strings.TrimLeft(stem, "0")
	}
	return folder + stem
}
