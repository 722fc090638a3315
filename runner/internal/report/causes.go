package report

import (
	"fmt"
	"html/template"
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/stages/driver"
)

// cause is one error, however many points have it. Its first occurrence stands for all.
type cause struct {
	results.Failure
	Number   int // from 1, for the filter
	Count    int // points
	Examples []*pointLink
	Variants []string // other wordings that it has had
	Shared   []string // what the points' parameters have in common
	All      template.URL

	params    columns // the swept ones, at those points
	lastIndex int
}

// causes groups failures. Two have one cause if their messages and the last lines of their logs are equal but for
// numbers and paths.
type causes struct {
	all     []*cause
	byKey   map[string]*cause
	leftOut int // failures whose causes came after maxListed others
}

const (
	maxExamples     = 3
	maxSharedLevels = 3
)

func newCauses() *causes { return &causes{byKey: map[string]*cause{}} }

var incidental = driver.LazyRegexp(`\S*[/\\]\S*|-?\b\d[\w.+-]*`)

func keyOf(failure results.Failure) string {
	return incidental().ReplaceAllLiteralString(wordingOf(failure), "#")
}

// wordingOf returns a failure's message, with the last line of its log.
func wordingOf(failure results.Failure) string {
	wording := failure.What + ": " + failure.Message
	log := strings.TrimSpace(failure.LogEnd)
	if log == "" {
		return wording
	}
	return wording + " — " + strings.TrimSpace(log[strings.LastIndexByte(log, '\n')+1:])
}

func (cs *causes) add(point *results.Point, swept []string) {
	for _, failure := range point.Failures {
		c := cs.causeOf(failure)
		if c == nil {
			cs.leftOut++
			continue
		}
		if c.Count > 0 && c.lastIndex == point.Index { // the points of a nested sweep may all fail alike
			continue
		}
		c.Count++
		c.lastIndex = point.Index
		c.params.add(point.Params)
		c.addVariant(wordingOf(failure))
		if len(c.Examples) == maxExamples {
			continue
		}
		if link := linkTo(point, swept); link != nil {
			c.Examples = append(c.Examples, link)
		}
	}
}

// causeOf returns nil for a new cause that there is no room for.
func (cs *causes) causeOf(failure results.Failure) *cause {
	key := keyOf(failure)
	c := cs.byKey[key]
	if c == nil && len(cs.all) < maxListed {
		c = &cause{Failure: failure, Number: len(cs.all) + 1, params: columns{maxLevels: maxSharedLevels}}
		cs.byKey[key] = c
		cs.all = append(cs.all, c)
	}
	return c
}

func (c *cause) addVariant(wording string) {
	if len(c.Variants) < maxExamples && wording != wordingOf(c.Failure) && !slices.Contains(c.Variants, wording) {
		c.Variants = append(c.Variants, wording)
	}
}

// numbersAt returns the numbers of the causes of a point's failures.
func (cs *causes) numbersAt(point *results.Point) []string {
	var numbers []string
	for _, failure := range point.Failures {
		if c := cs.byKey[keyOf(failure)]; c != nil {
			numbers = append(numbers, fmt.Sprint(c.Number))
		}
	}
	return numbers
}

// described returns the causes, the commonest first, with what their points share.
func (cs *causes) described(swept []*column) capped[*cause] {
	for _, c := range cs.all {
		c.All = addressOf("filter", fmt.Sprintf("%s=%d", failureColumn, c.Number))
		for _, whole := range swept {
			if shared := sharedValues(c.params.byName[whole.name], whole); shared != "" && c.Count > 1 {
				c.Shared = append(c.Shared, shared)
			}
		}
	}
	commonestFirst := func(a, b *cause) int { return b.Count - a.Count }
	return capped[*cause]{Items: slices.SortedStableFunc(slices.Values(cs.all), commonestFirst), More: cs.leftOut}
}

// sharedValues says how a parameter is narrower at some points than in the whole sweep, or returns "" if it is not.
func sharedValues(part, whole *column) string {
	switch {
	case part == nil:
		return ""
	case !part.hasManyLevels() && len(part.levels) < len(whole.levels):
		var texts []string
		for _, level := range part.sortedLevels() {
			texts = append(texts, showBrief(level))
		}
		return part.name + " = " + strings.Join(texts, " or ")
	case !part.numeric() || part.count == 0:
		return ""
	case part.low > whole.low && part.high < whole.high:
		return fmt.Sprintf("%s ≤ %s ≤ %s", part.showBound(part.low), part.name, part.showBound(part.high))
	case part.low > whole.low:
		return part.name + " ≥ " + part.showBound(part.low)
	case part.high < whole.high:
		return part.name + " ≤ " + part.showBound(part.high)
	}
	return ""
}
