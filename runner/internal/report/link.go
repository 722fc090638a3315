package report

import (
	"html/template"
	"net/url"
	"strings"

	"github.com/xp/xp/runner/internal/results"
)

// pointLink leads to one point of a sweep. Its address has the point's label and not its index, so that it leads to the
// same point after the sweep has been extended.
type pointLink struct {
	Index   int
	Address template.URL
	Text    string
}

// linkTo returns nil for the summary, and where there is no sweep.
func linkTo(point *results.Point, swept []string) *pointLink {
	if point.Index == results.InSummary || len(swept) == 0 {
		return nil
	}
	var pairs []string
	for _, name := range swept {
		if value, found := point.Params.Get(name); found && !isAbsentKey(name, value) {
			pairs = append(pairs, name+"="+showBrief(value))
		}
	}
	return &pointLink{Index: point.Index, Address: addressOf("point", point.Label), Text: strings.Join(pairs, ", ")}
}

// isAbsentKey reports whether a swept name is a key of a map, and has no value, as another family's settings have none.
func isAbsentKey(name string, value any) bool { return value == nil && strings.Contains(name, ".") }

var readable = strings.NewReplacer("%3D", "=", "%2C", ",")

// addressOf returns an address within the page that sets one part of the state that points.js keeps there.
func addressOf(key, value string) template.URL {
	return template.URL("#" + key + "=" + readable.Replace(url.QueryEscape(value)))
}
