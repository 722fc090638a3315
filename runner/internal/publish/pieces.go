package publish

import "regexp"

// pieces is a text cut into the matches of a pattern, and the gaps before, between and after them.
type pieces struct{ matches, gaps []string }

func cut(text string, pattern *regexp.Regexp) pieces {
	var p pieces
	done := 0
	for _, found := range pattern.FindAllStringIndex(text, -1) {
		p.gaps = append(p.gaps, text[done:found[0]])
		p.matches = append(p.matches, text[found[0]:found[1]])
		done = found[1]
	}
	p.gaps = append(p.gaps, text[done:])
	return p
}
