package imageset

import (
	"math"
	"slices"
	"strings"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/delimited"
)

// This file has the rules under "Rows of pixels" in docs/data.md.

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
	roles  []role
	pixels int
	order  []int // where each pixel stands among the pixel columns; nil if their headings do not say
	// labelsOpen means that neither a heading nor `label_column` says whether there are labels.
	labelsOpen bool
	// unproven means that only the number of columns says that there are labels. They are taken from the first.
	unproven bool
}

// hasPixelHeader says whether the first row of a table of pixels names its columns.
func hasPixelHeader(file delimited.File, head []delimited.Row) (bool, error) {
	const mostThatPixelsCount = 258
	first := head[0].Cells[:head[0].Width()]
	numbers := only(first, delimited.IsNumber)
	// pandas numbers the columns that have no names; at either end may be the labels' own 0.
	countsUp := len(numbers) > 2 && (delimited.CountsUp(numbers[1:]) || delimited.CountsUp(numbers[:len(numbers)-1]))
	hasHeading := slices.ContainsFunc(first, isLabelHeading)
	switch {
	case 2*len(numbers) < len(first):
		return true, nil
	case !countsUp && !hasHeading:
		return false, nil
	case file.Headings(head) > 0, countsUp && (hasHeading || first[0] == "" || len(numbers) > mostThatPixelsCount):
		return true, nil
	}
	return false, stages.BadSetting("header",
		"line %d may number the columns or be an image; set `header` to true or false", head[0].Line)
}

// planColumns gives each column its role, from its heading, which is empty without a header, and the first rows.
func (l *loader) planColumns(header []string, hasHeader bool, rows []delimited.Row) (columns, error) {
	plan, err := l.followHeadings(header, hasHeader)
	if err != nil {
		return plan, err
	}
	if free := plan.pixelColumns(); len(free) > 1 && !l.fitsRow(len(free)) {
		l.placeSpareColumns(&plan, free, header, rows)
	}
	pixels := plan.pixelColumns()
	if !l.fitsRow(len(pixels)) {
		return plan, l.badRow(len(pixels), "columns of pixels")
	}
	plan.pixels = len(pixels)
	plan.order = orderOf(pixels, header)
	return plan, nil
}

// followHeadings gives the roles that the header and `label_column` declare. Any other column holds pixels.
func (l *loader) followHeadings(header []string, hasHeader bool) (columns, error) {
	plan := columns{roles: make([]role, len(header))}
	for c, heading := range header {
		if hasHeader && c == 0 && heading == "" || isSideHeading(heading) {
			plan.roles[c] = ignoredRole
		}
	}
	name := findHeading(header, nameHeadings)
	if name < 0 && l.Labels.Given() { // so that the labels can be matched by their ids
		name = findHeading(header, idHeadings)
	}
	if name >= 0 {
		plan.roles[name] = nameRole
	}
	choice := l.LabelColumn
	if l.Labels.Given() {
		choice = nil // it is about the file of labels
	}
	label, err := labelColumn(choice, header)
	if label >= 0 && err == nil {
		plan.roles[label] = labelRole
	}
	plan.labelsOpen = label < 0 && choice == nil
	return plan, err
}

func (c columns) pixelColumns() []int {
	return only(positions(len(c.roles)), func(position int) bool { return c.roles[position] == pixelRole })
}

// placeSpareColumns looks for row numbers, labels and remarks among more free columns than an image needs.
func (l *loader) placeSpareColumns(plan *columns, free []int, header []string, rows []delimited.Row) {
	mayBeLabels := plan.labelsOpen && !l.Labels.Given() && l.fitsRow(len(free)-1)
	if !mayBeLabels && header[free[0]] == "" && len(rows) > 1 && delimited.CountsUp(delimited.Column(rows, free[0])) {
		plan.roles[free[0]] = ignoredRole
		free = free[1:]
	}
	odd := oddColumns(free, header, rows[0])
	switch rest := len(free) - len(odd); {
	case l.fitsRow(len(free)):
	case plan.labelsOpen && len(odd) == 1 && rest > 1:
		plan.roles[odd[0]] = labelRole
	case plan.labelsOpen && l.fitsRow(len(free)-1):
		plan.roles[free[0]] = labelRole
		plan.unproven = true
	case !plan.labelsOpen && rest > 1 && l.fitsRow(rest):
		for _, c := range odd {
			plan.roles[c] = ignoredRole
		}
	}
}

// oddColumns returns those that are headed unlike the middle one, and the first or last if it begins with a word.
func oddColumns(free []int, header []string, first delimited.Row) []int {
	stemOf := func(c int) string { return strings.Trim(header[c], "0123456789_x.") } // as in pixel7 or 3x4
	return only(free, func(c int) bool {
		isOuter := c == free[0] || c == free[len(free)-1]
		return stemOf(c) != stemOf(free[len(free)/2]) || isOuter && !delimited.IsNumber(first.Cell(c))
	})
}

// orderOf sorts pixels whose headings number them, since some tools put pixel10 before pixel2.
func orderOf(pixels []int, header []string) []int {
	heading := func(i int) string { return header[pixels[i]] }
	prefix := func(i int) string { return strings.TrimRight(heading(i), "0123456789") }
	order := positions(len(pixels))
	slices.SortFunc(order, func(a, b int) int { return compareNaturally(heading(a), heading(b)) })
	for i := 1; i < len(order); i++ {
		if prefix(i) != prefix(0) || heading(order[i]) == heading(order[i-1]) {
			return nil
		}
	}
	return order
}

// checkLabelsAreFirst refuses unproven labels that may be row numbers or pixels, or may as well be the last column.
func checkLabelsAreFirst(first, last []string) error {
	if areClasses(first) && !areClasses(last) && !(len(first) > 1 && delimited.CountsUp(first)) {
		return nil
	}
	return stages.BadSetting("label_column", "it has one column more than an image needs, and no heading says "+
		"which holds the labels; set `label_column` to first or last, or to none if the first numbers the rows")
}

// areClasses reports whether the cells are small integers. A column that is always 0 is a blank corner.
func areClasses(cells []string) bool {
	const mostClasses = 100
	isBlank := true
	for _, cell := range cells {
		value, isNumber := delimited.Number(cell)
		if !isNumber || value < -1 || value > mostClasses || value != math.Trunc(value) {
			return false
		}
		isBlank = isBlank && value == 0
	}
	return !isBlank
}
