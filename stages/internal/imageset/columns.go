package imageset

import (
	"cmp"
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
	roles  []role
	pixels int
	order  []int // where each pixel stands among the pixel columns; nil if they are in order
	// unproven means that only the number of columns says that there are labels. They are taken from the first.
	unproven bool
}

// isHeader says whether the first row of a table of pixels names its columns.
func (l *loader) isHeader(document delimited.Document, head []delimited.Row) (bool, error) {
	if l.Header != nil {
		return *l.Header, nil
	}
	first := head[0].Cells[:head[0].Width()]
	numbers := only(first, delimited.IsNumber)
	if document.Marked || 2*len(numbers) < len(first) || len(numbers) == 0 {
		return true, nil
	}
	// pandas numbers the columns that have no names, and starts again where two frames are joined.
	numbered := func(cells []string) bool { return len(cells) > 2 && delimited.CountsUp(cells) }
	if !numbered(numbers) && !numbered(numbers[1:]) && !numbered(numbers[:len(numbers)-1]) {
		return false, nil
	}
	const mostThatPixelsCount = 258
	word := slices.IndexFunc(first, func(cell string) bool { return !delimited.IsNumber(cell) })
	if len(numbers) > mostThatPixelsCount || word >= 0 && len(head) > 1 && delimited.IsNumber(head[1].Cell(word)) ||
		slices.ContainsFunc(first, isLabelHeading) {
		return true, nil
	}
	return false, stages.BadSetting("header",
		"line %d counts up, so it may number the columns or be an image; set `header` to true or false", head[0].Line)
}

// planColumns gives each column its role, from its heading, which is empty without a header, and the first rows.
func (l *loader) planColumns(header []string, hasHeader bool, rows []delimited.Row) (columns, error) {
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
	if err != nil {
		return plan, err
	}
	if label < 0 && (choice != nil || l.Labels.Given()) { // no column need hold labels
		l.leaveOutRowNumbers(&plan, rows, 1)
	}
	if label < 0 && choice == nil {
		label = l.spareColumn(&plan, header, rows)
	}
	if label >= 0 {
		plan.roles[label] = labelRole
	}
	if hasHeader && (label >= 0 || choice != nil) {
		l.leaveOutRemarks(&plan, header)
	}
	pixels := plan.pixelColumns()
	if !l.fitsRow(float64(len(pixels))) {
		return plan, l.badRow(len(pixels), "columns of pixels")
	}
	plan.pixels = len(pixels)
	plan.order = orderOf(pixels, header)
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

// hasSpare reports whether some columns are too many for an image, by that count.
func (l *loader) hasSpare(columns []int, count int) bool {
	return !l.fitsRow(float64(len(columns))) && l.fitsRow(float64(len(columns)-count))
}

// leaveOutRowNumbers ignores a first column that counts the rows, if that many columns are spare.
func (l *loader) leaveOutRowNumbers(plan *columns, rows []delimited.Row, spare int) {
	free := plan.pixelColumns()
	if l.hasSpare(free, spare) && len(rows) > 1 && delimited.CountsUp(delimited.Column(rows, free[0])) {
		plan.roles[free[0]] = ignoredRole
	}
}

// spareColumn looks for labels where there is one column more than an image needs, and returns -1 otherwise.
func (l *loader) spareColumn(plan *columns, header []string, rows []delimited.Row) int {
	l.leaveOutRowNumbers(plan, rows, 2)
	free := plan.pixelColumns()
	if !l.hasSpare(free, 1) {
		return -1
	}
	first, last := free[0], free[len(free)-1]
	standsOut := func(c int) bool {
		return !delimited.IsNumber(rows[0].Cell(c)) || stemOf(header[c]) != stemOf(header[free[len(free)/2]])
	}
	if standsOut(last) && !standsOut(first) {
		return last
	}
	plan.unproven = !standsOut(first)
	return first
}

// stemOf returns what the headings of pixels have in common, as in pixel7 or 3x4.
func stemOf(heading string) string { return strings.Trim(heading, "0123456789_x.") }

// leaveOutRemarks ignores the columns that are headed unlike the pixels, if that leaves a whole image.
func (l *loader) leaveOutRemarks(plan *columns, header []string) {
	free := plan.pixelColumns()
	if len(free) == 0 || l.fitsRow(float64(len(free))) {
		return
	}
	usual := stemOf(header[free[len(free)/2]])
	remarks := slices.DeleteFunc(slices.Clone(free), func(c int) bool { return stemOf(header[c]) == usual })
	if left := len(free) - len(remarks); left > 1 && l.fitsRow(float64(left)) {
		for _, c := range remarks {
			plan.roles[c] = ignoredRole
		}
	}
}

// orderOf sorts pixels whose headings number them, since some tools put pixel10 before pixel2.
func orderOf(pixels []int, header []string) []int {
	prefix := strings.TrimRight(header[pixels[0]], "0123456789")
	numbers, order := make([]int, len(pixels)), make([]int, len(pixels))
	for i, c := range pixels {
		digits, found := strings.CutPrefix(header[c], prefix)
		number, err := strconv.Atoi(digits)
		if !found || err != nil {
			return nil
		}
		numbers[i] = number
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(numbers[a], numbers[b]) })
	for i := range order {
		if numbers[order[i]] != numbers[order[0]]+i {
			return nil
		}
	}
	if slices.IsSorted(order) {
		return nil
	}
	return order
}

// checkLabelsAreFirst refuses a table whose last column could be the labels as well as its first.
// A column that is always 0 is a blank corner.
func checkLabelsAreFirst(first, last []float64) error {
	const mostClasses = 100
	couldBeClasses := func(column []float64) bool {
		notAClass := func(value float64) bool { return value < -1 || value > mostClasses || value != float64(int(value)) }
		return !slices.ContainsFunc(column, notAClass) && slices.ContainsFunc(column, func(v float64) bool { return v != 0 })
	}
	if couldBeClasses(first) && !couldBeClasses(last) {
		return nil
	}
	return stages.BadSetting("label_column",
		"it has one column more than an image needs, and no heading says which; set `label_column` to first or last")
}
