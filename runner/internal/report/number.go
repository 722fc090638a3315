package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/stages"
)

// shown is a value as the page writes it.
type shown struct {
	Text string
	Full string // all the digits of a number that Text rounds; otherwise empty
}

const (
	cellDigits  = 6   // of a number in a table
	aloneDigits = 11  // of one that stands alone: all but the noise in a float's last digits
	maxCellText = 500 // bytes
)

// showAlone writes a value that is in no column.
func showAlone(value any) shown {
	switch v := value.(type) {
	case nil:
		return shown{Text: "–"}
	case float64:
		return round(v, 'g', aloneDigits)
	}
	return shown{Text: stages.FormatCell(value)}
}

// showParam is showAlone for a parameter, whose 1.0 is another setting than 1.
func showParam(value any) shown {
	if eval.IsWholeFloat(value) {
		return shown{Text: stages.FormatParameter(value)}
	}
	return showAlone(value)
}

// showBrief writes a parameter's value within a sentence or under a chart.
func showBrief(value any) string {
	if x, isFloat := value.(float64); isFloat && !eval.IsWholeFloat(x) {
		return round(x, 'g', cellDigits).Text
	}
	const longest = 60
	return shortened(showParam(value).Text, longest)
}

func shortened(text string, bytes int) string {
	if len(text) <= bytes {
		return text
	}
	return strings.ToValidUTF8(text[:bytes], "") + "…"
}

// round writes a float as strconv does, but with as many more digits as keep it from passing for a whole number.
// An accuracy of 0.99999996 is not perfect, and a loss of 0.0000001 is not zero.
func round(x float64, verb byte, precision int) shown {
	if !isFinite(x) {
		return shown{Text: stages.FormatCell(x)}
	}
	for ; ; precision++ {
		text := strconv.FormatFloat(x, verb, precision, 64)
		rounded, _ := strconv.ParseFloat(text, 64)
		if rounded == x {
			return shown{Text: text}
		}
		const large = 1e5 // nobody takes such a number for exact
		if rounded != math.Trunc(rounded) || math.Abs(x) >= large {
			return shown{Text: text, Full: stages.FormatCell(x)}
		}
	}
}

func isFinite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// duration writes a time to about three digits.
func duration(seconds float64) string {
	switch {
	case seconds < 0.001:
		return "< 1 ms"
	case seconds < 1:
		return fmt.Sprintf("%.0f ms", 1000*seconds)
	case seconds < 100:
		return fmt.Sprintf("%.3g s", seconds)
	}
	return (time.Duration(seconds) * time.Second).String()
}
