package imageset

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/delimited"
)

// role is what a table's column holds.
type role uint8

const (
	pixelRole role = iota
	labelRole
	nameRole
	ignoredRole
)

// columns is the plan for reading a table with a row for each image.
type columns struct {
	roles   []role
	spans   []span // the same, with neighbouring pixels joined
	pixels  int
	order   []int // where each pixel stands among the pixel columns; nil if they are in order
	guessed bool  // that the first column holds labels, from nothing but the number of columns
}

type span struct {
	role   role
	length int
}

var (
	nameHeadings    = []string{"name", "file", "filename", "file_name", "path"}
	ignoredHeadings = []string{"id", "index", "imageid", "image_id", "usage", "split"}
)

// isHeader says whether the first of a table's rows names its columns. A row that could be either is an error.
func (l *loader) isHeader(head []delimited.Record) (bool, error) {
	if l.Header != nil {
		return *l.Header, nil
	}
	first := head[0].Cells[:head[0].Width()]
	var numbers []string
	headings := 0 // cells that are no numbers, and stand above one
	for c, cell := range first {
		switch {
		case delimited.IsNumber(cell):
			numbers = append(numbers, cell)
		case len(head) == 1 || c >= len(head[1].Cells) || delimited.IsNumber(head[1].Cells[c]):
			headings++
		}
	}
	if len(numbers) == 0 || 2*headings > len(first) {
		return true, nil
	}
	// pandas numbers the columns that have no names, and starts again where two frames are joined.
	numbered := func(cells []string) bool {
		return len(cells) > 2 && (delimited.CountsUp(cells, 0) || delimited.CountsUp(cells, 1))
	}
	switch tooHighForPixels := len(numbers) > 258; {
	case !numbered(numbers) && !numbered(numbers[1:]) && !numbered(numbers[:len(numbers)-1]):
		return false, nil
	case tooHighForPixels || headings > 0 && len(head) > 1 || namedLabelColumn(first) >= 0:
		return true, nil
	}
	return false, fmt.Errorf("line %d counts up, so it may number the columns or be an image; set `header` to true or false", head[0].Line)
}

// namedLabelColumn returns the column whose heading says that it holds labels, or -1. A lone y is such a heading; y1 is not.
func namedLabelColumn(header []string) int {
	return slices.IndexFunc(header, func(heading string) bool { return slices.Contains(labelWords, strings.ToLower(heading)) })
}

// chosenLabelColumn returns the column that the setting label_column means, or -1 for none.
func (l *loader) chosenLabelColumn(header []string, width int) (int, error) {
	name, isName := l.LabelColumn.(string)
	if column := slices.Index(header, name); isName && column >= 0 {
		return column, nil
	}
	if column, ok := map[string]int{"none": -1, "first": 0, "last": width - 1}[name]; ok {
		return column, nil
	}
	if isName {
		return 0, stages.BadSetting("label_column", "it has no column %q; %s", name, stages.Suggest(name, append([]string{"first", "last", "none"}, header...)))
	}
	number, _ := stages.Number(l.LabelColumn)
	if int(number) > width {
		return 0, stages.BadSetting("label_column", "it has no column %v, only %d", number, width)
	}
	return int(number) - 1, nil
}

// planColumns gives each column its role, from the header, which may be nil, and the first rows.
func (l *loader) planColumns(header []string, rows []delimited.Record) (columns, error) {
	if len(rows) == 0 {
		return columns{}, errors.New("it has a header, and no images below it")
	}
	if header != nil && len(header) == rows[0].Width()-1 && header[0] != "" && countsRows(rows) { // R gives the rows' numbers no heading
		header = append([]string{""}, header...)
	}
	plan := columns{roles: make([]role, len(header))}
	if header == nil {
		plan.roles = make([]role, rows[0].Width())
	}
	for c, heading := range header {
		switch heading := strings.ToLower(heading); {
		case c == 0 && heading == "", strings.HasPrefix(heading, "unnamed: "), slices.Contains(ignoredHeadings, heading):
			plan.roles[c] = ignoredRole
		case slices.Contains(nameHeadings, heading) && !slices.Contains(plan.roles, nameRole):
			plan.roles[c] = nameRole
		}
	}
	label := namedLabelColumn(header)
	var err error
	if l.LabelColumn != nil && !l.Labels.Given() {
		label, err = l.chosenLabelColumn(header, len(plan.roles))
	} else if label < 0 {
		label = l.guessLabelColumn(&plan, header, rows)
	}
	if err != nil {
		return plan, err
	}
	if label >= 0 {
		plan.roles[label] = labelRole
	}
	if header != nil {
		l.followHeadings(&plan, header, label >= 0 || l.LabelColumn != nil)
	}
	if plan.pixels = len(plan.pixelColumns()); !l.fitsRow(float64(plan.pixels)) {
		return plan, l.badRow(plan.pixels, "columns of pixels")
	}
	for c, role := range plan.roles {
		if role == pixelRole && c > 0 && plan.roles[c-1] == pixelRole {
			plan.spans[len(plan.spans)-1].length++
		} else {
			plan.spans = append(plan.spans, span{role, 1})
		}
	}
	return plan, nil
}

func (c columns) pixelColumns() (positions []int) {
	for position, role := range c.roles {
		if role == pixelRole {
			positions = append(positions, position)
		}
	}
	return positions
}

// stemOf returns what the headings of pixels have in common, as in pixel7 or 3x4.
func stemOf(heading string) string { return strings.Trim(heading, "0123456789_x.") }

// followHeadings leaves out columns of remarks, and sorts pixels that are numbered: some tools put pixel10 before pixel2.
func (l *loader) followHeadings(plan *columns, header []string, labelsSettled bool) {
	free := plan.pixelColumns()
	if len(free) == 0 {
		return
	}
	usual := stemOf(header[free[len(free)/2]])
	alike := slices.DeleteFunc(slices.Clone(free), func(c int) bool { return stemOf(header[c]) != usual })
	if labelsSettled && len(alike) > 1 && !l.fitsRow(float64(len(free))) && l.fitsRow(float64(len(alike))) {
		for _, c := range free {
			if stemOf(header[c]) != usual {
				plan.roles[c] = ignoredRole
			}
		}
		free = alike
	}
	prefix := strings.TrimRight(header[free[0]], "0123456789")
	numbers, order := make([]int, len(free)), make([]int, len(free))
	for i, c := range free {
		digits, found := strings.CutPrefix(header[c], prefix)
		number, err := strconv.Atoi(digits)
		if !found || err != nil {
			return
		}
		numbers[i], order[i] = number, i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(numbers[a], numbers[b]) })
	for i := range order {
		if numbers[order[i]] != numbers[order[0]]+i {
			return
		}
	}
	if !slices.IsSorted(order) {
		plan.order = order
	}
}

// guessLabelColumn looks for labels where there is one column more than an image needs, and returns -1 otherwise.
func (l *loader) guessLabelColumn(plan *columns, header []string, rows []delimited.Record) int {
	free := plan.pixelColumns()
	if header == nil && len(rows) > 1 && !l.fitsRow(float64(len(free))) && l.fitsRow(float64(len(free)-2)) && countsRows(rows) {
		plan.roles[0], free = ignoredRole, free[1:]
	}
	if l.fitsRow(float64(len(free))) || !l.fitsRow(float64(len(free)-1)) {
		return -1
	}
	first, last := free[0], free[len(free)-1]
	isWord := func(c int) bool { return c < len(rows[0].Cells) && !delimited.IsNumber(rows[0].Cells[c]) }
	stem := func(c int) string { return stemOf(header[c]) }
	switch {
	case isWord(first):
		return first
	case isWord(last):
		return last
	case header != nil && stem(first) != stem(free[1]):
		return first
	case header != nil && stem(last) != stem(first):
		return last
	}
	plan.guessed = true
	return first
}

// countsRows reports whether the first column numbers the rows.
func countsRows(rows []delimited.Record) bool {
	cells := make([]string, len(rows))
	for i, row := range rows {
		cells[i] = row.Cells[0]
	}
	return delimited.CountsUp(cells, 0) || delimited.CountsUp(cells, 1)
}
