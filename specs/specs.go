// Package specs embeds the shipped experiments for `xp init`.
package specs

import (
	"embed"
	"io/fs"
	"path"
)

//go:embed */*.yaml examples examples/*/_*.yaml
var files embed.FS

// Starter is the example to begin with.
const Starter = "starter"

// Examples returns each folder of specs, with the bases and scripts beside them, by its name.
func Examples() map[string]fs.FS {
	examples := map[string]fs.FS{}
	for _, pattern := range []string{"*/*.yaml", "examples/*/*.yaml"} {
		matches, _ := fs.Glob(files, pattern)
		for _, match := range matches {
			folder := path.Dir(match)
			examples[path.Base(folder)], _ = fs.Sub(files, folder) // it and Glob fail only for a malformed name
		}
	}
	delete(examples, "write-ups") // they write this project's manual, and run only in its checkout
	return examples
}
