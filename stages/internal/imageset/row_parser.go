package imageset

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/delimited"
	"github.com/xp/xp/stages/internal/ndarray"
	"github.com/xp/xp/stages/internal/stats"
)

// rowParser collects the rows of one piece of a table. Pixels are bytes until one is not written as a byte.
type rowParser struct {
	columns
	spans         []span
	shape         delimited.Shape
	settings      delimited.Settings
	reserve       ndarray.Reserve
	bytes         []uint8
	floats        []float64
	labels, names []string
}

// span is one column, or a run of neighbouring pixels.
type span struct {
	role   role
	length int
}

func (c columns) spans() (spans []span) {
	for i, role := range c.roles {
		if role == pixelRole && i > 0 && c.roles[i-1] == pixelRole {
			spans[len(spans)-1].length++
		} else {
			spans = append(spans, span{role, 1})
		}
	}
	return spans
}

func (p *rowParser) parse(piece delimited.Document) error {
	const textsOfRow = 64
	// A pixel takes at least two letters, which bounds the memory where lines are shorter than they should be.
	rows := min(strings.Count(piece.Text, "\n"), len(piece.Text)/(2*p.pixels)) + 2
	if err := p.reserve(float64(rows) * float64(p.pixels+textsOfRow)); err != nil {
		return err
	}
	p.bytes = make([]uint8, 0, rows*p.pixels)
	if slices.Contains(p.roles, labelRole) {
		p.labels = make([]string, 0, rows)
	}
	for scanner := piece.Scan(); scanner.Rest.Text != ""; {
		line, rest, _ := strings.Cut(scanner.Rest.Text, "\n")
		if p.addPlain(strings.TrimRight(line, "\r"), piece.Separator) {
			scanner.Rest.Text = rest
			scanner.Rest.Line++
			continue
		}
		if !scanner.Next() {
			return scanner.Err
		}
		if err := p.addAnything(&scanner.Row, piece.Separator); err != nil {
			return err
		}
	}
	return nil
}

// addPlain is the fast way, for a faultless line without quotes or spaces. For any other it adds nothing.
func (p *rowParser) addPlain(line string, separator byte) bool {
	if p.floats == nil {
		p.bytes = slices.Grow(p.bytes, p.pixels)
	} else {
		p.floats = slices.Grow(p.floats, p.pixels)
	}
	var label, name string
	byteCount, floatCount := len(p.bytes), len(p.floats)
	at := 0
	for _, span := range p.spans {
		if at > len(line) {
			return false
		}
		var ok bool
		switch {
		case span.role != pixelRole:
			cell, _, _ := strings.Cut(line[at:], string(rune(separator)))
			at += len(cell) + 1
			ok = cell != "" && !strings.ContainsAny(cell, "\"\t\r") && strings.TrimSpace(cell) == cell
			if span.role == labelRole {
				label = cell
			} else if span.role == nameRole {
				name = cell
			}
		case p.floats == nil:
			at, ok = scanBytes(p.bytes[byteCount:byteCount+span.length], line, at, separator)
			byteCount += span.length
		default:
			at, ok = scanFloats(p.floats[floatCount:floatCount+span.length], line, at, separator)
			floatCount += span.length
		}
		if !ok {
			return false
		}
	}
	if at < len(line) {
		return false
	}
	p.bytes = p.bytes[:byteCount]
	p.floats = p.floats[:floatCount]
	if label != "" {
		p.labels = append(p.labels, strings.Clone(label)) // copies lie close together, so they are read faster
	}
	if name != "" {
		p.names = append(p.names, strings.Clone(name))
	}
	return true
}

// scanBytes fills dst from the cells that begin at line[at], and returns where the next begins.
func scanBytes(dst []uint8, line string, at int, separator byte) (next int, ok bool) {
	for i := range dst {
		value, start := 0, at
		for ; at < len(line) && line[at]-'0' <= 9 && value <= 255; at++ {
			value = 10*value + int(line[at]-'0')
		}
		if at == start || value > 255 || at < len(line) && line[at] != separator {
			return 0, false
		}
		dst[i] = uint8(value)
		at++
	}
	return at, true
}

// scanFloats is like scanBytes, for finite numbers.
func scanFloats(dst []float64, text string, at int, separator byte) (next int, ok bool) {
	for i := range dst {
		// Up to 15 digits and their power of ten are exact as floats, so the quotient is rounded as ParseFloat would.
		start := at
		var digits, count int
		scale := 1.0
		fraction := false
		for ; at < len(text) && text[at] != separator; at++ {
			if letter := text[at]; letter-'0' <= 9 {
				digits = 10*digits + int(letter-'0')
				count++
				if fraction {
					scale *= 10
				}
			} else if (letter == '.' || letter == ',' && separator == ';') && !fraction {
				fraction = true
			} else {
				count = 0
				break
			}
		}
		dst[i] = float64(digits) / scale
		if count == 0 || count > 15 {
			cell, _, _ := strings.Cut(text[min(start, len(text)):], string(separator))
			dst[i], ok = delimited.Number(cell)
			if !ok || !stats.Finite(dst[i]) || separator != ';' && strings.Contains(cell, ",") {
				return 0, false
			}
			at = start + len(cell)
		}
		at++
	}
	return at, true
}

// addAnything reads a row in any notation, or says what is wrong with it.
func (p *rowParser) addAnything(row *delimited.Row, separator byte) error {
	if err := p.shape.Check(row); err != nil {
		return err
	}
	for c, role := range p.roles {
		switch cell := row.Cells[c]; {
		case role == nameRole:
			p.names = append(p.names, strings.Clone(cell))
		case role == ignoredRole:
		case cell == "":
			return fmt.Errorf("line %d has nothing in column %d", row.Line, c+1)
		case role == labelRole:
			p.labels = append(p.labels, cell)
		case p.settings.MayBeThousands(cell, separator):
			const fix = "set `decimal: comma`, or save the numbers without marks between thousands"
			return stages.BadSetting("decimal",
				"the comma in %s on line %d may mark thousands; %s", cell, row.Line, fix)
		default:
			if err := p.addPixel(cell); err != nil {
				return fmt.Errorf("line %d, column %d: %w", row.Line, c+1, err)
			}
		}
	}
	return nil
}

func (p *rowParser) addPixel(cell string) error {
	if p.floats == nil {
		if value, err := strconv.ParseUint(strings.TrimPrefix(cell, "+"), 10, 8); err == nil {
			p.bytes = append(p.bytes, uint8(value))
			return nil
		}
		if err := p.reserve(8 * float64(cap(p.bytes))); err != nil {
			return err
		}
		p.floats = appendAsFloats(make([]float64, 0, cap(p.bytes)), p.bytes)
		p.bytes = nil
	}
	value, ok := delimited.Number(cell)
	if !ok {
		const fix = "`header` and `label_column` say which row and column are not pixels"
		return fmt.Errorf("%.40q is not a number; %s", cell, fix)
	}
	if !stats.Finite(value) {
		return fmt.Errorf("a pixel cannot be %s", cell)
	}
	p.floats = append(p.floats, value)
	return nil
}

func appendAsFloats(floats []float64, bytes []uint8) []float64 {
	floats = slices.Grow(floats, len(bytes))
	for _, value := range bytes {
		floats = append(floats, float64(value))
	}
	return floats
}
