package reads

import (
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// pattern is a glob below a folder, whose own name may hold any character.
type pattern struct {
	folder string // "" for anywhere
	glob   string
	clue   string // text that every match holds, which spares most paths the matching
}

type patterns []pattern

const globCharacters = `*?[]{}\`

func newPattern(folder, glob string) pattern {
	clue := ""
	for literal := range strings.FieldsFuncSeq(withoutChoices(glob), isGlobCharacter) {
		if len(literal) > len(clue) {
			clue = literal
		}
	}
	return pattern{folder: folder, glob: glob, clue: strings.Trim(clue, "/")}
}

func isGlobCharacter(r rune) bool { return strings.ContainsRune(globCharacters, r) }

// withoutChoices puts one star in place of all from the first bracket or brace to the last.
func withoutChoices(glob string) string {
	first := strings.IndexAny(glob, "[{")
	if first < 0 {
		return glob
	}
	last := max(first, strings.LastIndexAny(glob, "]}"))
	return glob[:first] + "*" + glob[last+1:]
}

// patternsOf returns what an absolute path or glob stands for, both as it is written and with its links followed.
func patternsOf(text string) patterns {
	folder, glob := text, "**"
	if strings.ContainsAny(filepath.ToSlash(text), globCharacters) {
		folder, glob = doublestar.SplitPattern(filepath.ToSlash(text))
		folder = filepath.FromSlash(folder)
	}
	return patterns{newPattern(text, "**"), newPattern(folder, glob), newPattern(realPath(folder), glob)}
}

func (p patterns) match(path string) bool {
	for _, pattern := range p {
		if pattern.folder != "" && !within(path, pattern.folder) {
			continue
		}
		rest := strings.TrimPrefix(filepath.ToSlash(path[len(pattern.folder):]), "/")
		if !strings.Contains(rest, pattern.clue) {
			continue
		}
		if doublestar.MatchUnvalidated(pattern.glob, rest) || doublestar.MatchUnvalidated(pattern.glob+"/**", rest) {
			return true
		}
	}
	return false
}
