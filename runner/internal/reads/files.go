package reads

import (
	"strings"

	"github.com/xp/xp/stages/driver"
)

func isFile(path string) bool { return stampOf(path, true).form == formFile }

// readShebang returns the words that follow #! on a script's first line.
func readShebang(path string) []string {
	const longestLine = 256
	line, _, _ := strings.Cut(driver.HeadOf(path, longestLine), "\n")
	if interpreter, isScript := strings.CutPrefix(line, "#!"); isScript {
		return strings.Fields(interpreter)
	}
	return nil
}

// shebangOf is readShebang for a file that many commands may start.
func (c *Checker) shebangOf(path string) []string {
	return c.interpreters.get(stampedFile{path, stampOf(path, true)}, func() []string { return readShebang(path) })
}
