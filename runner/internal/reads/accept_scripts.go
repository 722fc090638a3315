package reads

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/xp/xp/stages/driver"
)

// This file finds the scripts that a command would start after an accepted change, where their paths are spelt out.

// quotedPath finds a path from the root or the home folder that is in quotes, and so may hold spaces. Unlike
// quotedText it is not misled by a stray quote earlier in a script.
var quotedPath = driver.LazyRegexp(`["']((?:\$HOME|\$\{HOME\})?/[^"'\n]+)["']`)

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
// It skips the files in known, and puts each script that it adds there.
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
	pieces := bareText().FindAllString(text, -1)
	for _, match := range quotedPath().FindAllStringSubmatch(text, -1) {
		pieces = append(pieces, match[1])
	}
	for _, piece := range pieces {
		piece = b.checker.expandHome(piece)
		if !filepath.IsAbs(piece) || !hasScriptExtension(piece) {
			continue
		}
		path := realPath(piece)
		if !known[path] && isFile(path) && b.isWatchable(path) {
			known[path] = true
			b.ask(kindFile, path)
			b.noteScript(path)
		}
	}
}
