package delimited

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/xp/xp/stages/driver"
)

// kind is what a cell can be read as, or every cell of a column: a set of the bits below. Any cell can be text.
type kind uint8

const (
	integerKind kind = 1 << iota
	floatKind
	booleanKind

	textKind kind = 0
	anyKind       = integerKind | floatKind | booleanKind // of a missing value
)

func (k kind) numeric() bool { return k != anyKind && k&(integerKind|floatKind) != 0 }

// kindOf takes numbers as programs print them. Leading zeros and integers too long to hold would lose something as
// numbers, so they are text.
func kindOf(cell string) kind {
	unsigned := withoutSign(cell)
	whole := countDigits(unsigned)
	switch {
	case whole > 1 && unsigned[0] == '0':
		return textKind
	case whole > 0 && whole == len(unsigned):
		return kindOfInteger(unsigned)
	case isDecimal(unsigned):
		return floatKind
	case isMissing(cell):
		return anyKind
	case strings.EqualFold(cell, "true") || strings.EqualFold(cell, "false"):
		return booleanKind
	}
	if _, ok := nonFinite(cell); ok {
		return floatKind
	}
	return textKind
}

func kindOfInteger(digits string) kind {
	const alwaysExact = 15 // digits, in a float
	if len(digits) <= alwaysExact {
		return integerKind | floatKind
	}
	value, err := strconv.ParseInt(digits, 10, 64)
	switch {
	case err != nil:
		return textKind
	case value == math.MaxInt64 || int64(float64(value)) != value:
		return integerKind
	}
	return integerKind | floatKind
}

// typographicMinus is what some locales and typesetters write in place of a hyphen.
const typographicMinus = "−"

func withoutSign(cell string) string {
	if cell != "" && (cell[0] == '-' || cell[0] == '+') {
		return cell[1:]
	}
	return strings.TrimPrefix(cell, typographicMinus)
}

// withHyphen returns a number as package strconv takes it.
func withHyphen(cell string) string {
	if unsigned, negative := strings.CutPrefix(cell, typographicMinus); negative {
		return "-" + unsigned
	}
	return cell
}

func countDigits(text string) int {
	count := 0
	for count < len(text) && text[count]-'0' <= 9 {
		count++
	}
	return count
}

// isDecimal reports whether text is digits, with or without a point and an exponent.
func isDecimal(text string) bool {
	digits := countDigits(text)
	rest := text[digits:]
	if fraction, found := strings.CutPrefix(rest, "."); found {
		decimals := countDigits(fraction)
		digits += decimals
		rest = fraction[decimals:]
	}
	if digits == 0 || rest == "" {
		return digits > 0
	}
	exponent := withoutSign(rest[1:])
	return (rest[0] == 'e' || rest[0] == 'E') && exponent != "" && countDigits(exponent) == len(exponent)
}

// nonFinite reads NaN and infinity as C, Python, R, Java, YAML and Microsoft's runtimes spell them.
func nonFinite(cell string) (float64, bool) {
	word := strings.ToLower(withoutSign(cell))
	if strings.HasPrefix(word, "nan(") && strings.HasSuffix(word, ")") {
		return math.NaN(), true
	}
	if strings.HasPrefix(word, "1.#") { // padded with zeros to the precision that was asked for
		word = strings.TrimRight(strings.TrimSuffix(word, "e+000"), "0")
	}
	switch word {
	case "nan", ".nan", "qnan", "snan", "nanq", "nans", "1.#qnan", "1.#snan", "1.#ind":
		return math.NaN(), true
	case "inf", ".inf", "infinity", "∞", "1.#inf":
		if strings.HasPrefix(withHyphen(cell), "-") {
			return math.Inf(-1), true
		}
		return math.Inf(1), true
	}
	return 0, false
}

// floatOf reads a cell that is of floatKind. What is too large for a float is infinite.
func floatOf(cell string) float64 {
	value, err := strconv.ParseFloat(cell, 64)
	if err == nil {
		return value
	}
	if special, ok := nonFinite(cell); ok {
		return special
	}
	value, _ = strconv.ParseFloat(withHyphen(cell), 64)
	return value
}

// notation is a way to write numbers: it rewrites those in it as programs print them, and spoils any others.
type notation struct {
	grouped func() *regexp.Regexp // a number with marks between its thousands
	rewrite *strings.Replacer
	mark    string // between thousands
}

var (
	groupedByCommas = &notation{
		grouped: driver.LazyRegexp(`^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$`),
		rewrite: strings.NewReplacer(",", ""),
		mark:    ",",
	}
	decimalComma = &notation{
		grouped: driver.LazyRegexp(`^[-+]?[1-9]\d{0,2}([.\x{a0}\x{202f}]\d{3})+(,\d*)?$`),
		rewrite: strings.NewReplacer(",", ".", ".", "", "\u00a0", "", "\u202f", ""),
		mark:    ".\u00a0\u202f",
	}
)

// plain returns the cell as a program would print it. A nil notation is that already.
func (n *notation) plain(cell string) string {
	switch {
	case n == nil:
		return cell
	case strings.ContainsAny(cell, n.mark) && !n.grouped().MatchString(cell):
		return "?"
	}
	return n.rewrite.Replace(cell)
}

// Number reads a cell that must be a number, such as a pixel. So it allows leading zeros and a decimal comma.
func Number(cell string) (float64, bool) {
	cell = strings.Replace(cell, ",", ".", 1)
	if isDecimal(withoutSign(cell)) {
		return floatOf(cell), true
	}
	return nonFinite(cell)
}

// MayBeThousands reports whether a cell is like 1,234, and nothing declares its comma to mark decimals.
func (s Settings) MayBeThousands(cell string, separator byte) bool {
	declared := decimalNames[s.Decimal] == ',' || s.Decimal == "" && separator == ';'
	return !declared && strings.Contains(cell, ",") && groupedByCommas.grouped().MatchString(cell)
}

// IsNumber reports whether [Number] can read the cell.
func IsNumber(cell string) bool {
	_, ok := Number(cell)
	return ok
}

// PrintedNumber reads a cell that is a number by the rule for a table's columns.
func PrintedNumber(cell string) (float64, bool) {
	if kind := kindOf(cell); !kind.numeric() || kind&floatKind == 0 {
		return 0, false
	}
	return floatOf(cell), true
}

func isWord(cell string) bool { return !isMissing(cell) && !IsNumber(cell) }

// isMissing reports whether a cell among numbers stands for no value.
func isMissing(cell string) bool {
	switch cell {
	case "", "NA", "N/A", "n/a", "#N/A", "<NA>", "null", "NULL", "None":
		return true
	}
	return false
}
