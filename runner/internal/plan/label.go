package plan

import (
	"fmt"
	"strings"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/runner/internal/spec"
)

const (
	longestLabel = 100
	// longestMap is how much of a label one map or list may take. The hash tells apart those that begin alike.
	longestMap = 40
)

// Label names the point, such as size=8,seed=1. It is safe as a folder's name on every file system, and no two points
// share one, even where case is ignored: a label that does not spell its values out exactly ends in a hash of them.
func (p *Point) Label() string {
	label := p.labelWithout(0)
	if p.search != nil && p.search.search.mayRepeatOthers {
		return label + "~searched"
	}
	return label
}

func (p *Point) labelWithout(omitted sweptSet) string {
	label := make([]byte, 0, longestLabel)
	exact := true
	for i, name := range p.plan.Swept {
		param := p.param(name)
		if omitted&(1<<i) != 0 || param.absent {
			continue
		}
		if len(label) > 0 {
			label = append(label, ',')
		}
		text, spellsOut := labelText(param.value)
		safeName := safeText(name)
		label = append(label, safeName+"="+text...)
		exact = exact && spellsOut && safeName == name
	}
	// A point of a sweep needs a name even if it has none of the swept keys.
	nameless := len(label) == 0 && len(p.plan.Swept) > 0 && omitted == 0
	if exact && len(label) <= longestLabel && !nameless {
		return string(label)
	}
	var values digest.Key
	for i, param := range p.Swept() {
		if omitted&(1<<i) == 0 {
			values.Add(eval.Canonical(param.Value))
		}
	}
	return string(label[:min(len(label), longestLabel)]) + "~" + values.Sum().String()[:16]
}

// labelText writes a value in characters that are safe in a folder's name, and says whether no other value
// has the same text, even where case is ignored.
func labelText(value any) (text string, exact bool) {
	if !eval.Single(value) {
		text = outline(value)
		return safeText(text[:min(len(text), longestMap)]), false
	}
	text = eval.Text(value)
	safe := safeText(text[:min(len(text), longestLabel)])
	_, isText := value.(string)
	looksLikeAnotherType := isText && !spec.StaysText(text)
	droppedByWindows := strings.HasSuffix(text, ".")
	exact = safe == text && text == strings.ToLower(text) && !looksLikeAnotherType && !droppedByWindows
	return safe, exact
}

// outline writes {name: adam, rate: 0.1} as adam+rate-0.1, and [64, 32] as 64+32. A text needs no key.
func outline(value any) string {
	var parts []string
	switch v := value.(type) {
	case []any:
		for _, item := range v[:min(len(v), longestMap)] {
			parts = append(parts, outline(item))
		}
	case eval.Map:
		for key, item := range v.All() {
			if _, isText := item.(string); isText {
				parts = append(parts, outline(item))
			} else {
				parts = append(parts, key+"-"+outline(item))
			}
		}
	default:
		return eval.Text(value)
	}
	return strings.Join(parts, "+")
}

func safeText(text string) string {
	return strings.Map(func(c rune) rune {
		if 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || strings.ContainsRune("._+-", c) {
			return c
		}
		return '_'
	}, text)
}

// LabelAhead names a point before any has run. A search's is known by the number of its trial.
func (p *Plan) LabelAhead(index int) string {
	point := p.combination(int(p.combinationOf[index]))
	if point.search == nil {
		return point.Label()
	}
	return strings.TrimSpace(fmt.Sprintf("trial %d %s", point.trial+1, point.labelWithout(point.searched())))
}
