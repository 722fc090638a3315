package reads

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/xp/xp/stages/driver"
)

// This file finds the scripts that a command would start after an accepted change, where their paths are spelt out.

// These find a path that starts at the root or the home folder. In quotes it may hold spaces.
var (
	barePath   = driver.LazyRegexp(`(?m)(?:^|[\s"'=,:;|&<>(])((?:~|\$HOME|\$\{HOME\})?/[^\s"'=,:;|&<>()]+)`)
	quotedPath = driver.LazyRegexp(`["']((?:\$HOME|\$\{HOME\})?/[^"'\n]+)["']`)
)

// noteScript notes a file that is changed or new, if it may be a script.
func (b *broughtIn) noteScript(path string) {
	if mayBeSource(path) || hasScriptExtension(path) {
		b.scripts = append(b.scripts, path)
	}
}

func hasScriptExtension(path string) bool {
	return slices.Contains(driver.ScriptExtensions, filepath.Ext(path))
}

// addNamedScripts adds the scripts that the texts name, and those that the noted scripts name in turn.
// It leaves out the known files, which gain the others.
func (b *broughtIn) addNamedScripts(texts []string, known map[string]bool) {
	for _, text := range texts {
		b.addScriptsNamedIn(text, known)
	}
	for i := 0; i < len(b.scripts); i++ { // which grows meanwhile
		b.addScriptsNamedIn(driver.HeadOf(b.scripts[i], longestSource), known)
	}
}

func (b *broughtIn) addScriptsNamedIn(text string, known map[string]bool) {
	text = strings.ReplaceAll(text, `"$HOME"/`, "$HOME/")
	bare := barePath().FindAllStringSubmatch(text, -1)
	quoted := quotedPath().FindAllStringSubmatch(text, -1)
	for _, match := range slices.Concat(bare, quoted) {
		if !hasScriptExtension(match[1]) {
			continue
		}
		path := realPath(b.checker.expandHome(match[1]))
		if !known[path] && isFile(path) && b.isWatchable(path) {
			known[path] = true
			b.ask(kindFile, path)
			b.noteScript(path)
		}
	}
}
