package reads

import (
	"io"
	"os"
	"strings"
)

func isFile(path string) bool { return stampOf(path, true).form == formFile }

// headOf returns the start of a regular file, or as much as can be read of it.
func headOf(path string, size int64) string {
	if !isFile(path) {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, size))
	return string(head)
}

// readShebang returns the words that follow #! on a script's first line.
func readShebang(path string) []string {
	const longestLine = 256
	line, _, _ := strings.Cut(headOf(path, longestLine), "\n")
	if interpreter, isScript := strings.CutPrefix(line, "#!"); isScript {
		return strings.Fields(interpreter)
	}
	return nil
}

// shebangOf is readShebang for a file that many commands may start.
func (c *Checker) shebangOf(path string) []string {
	return c.interpreters.get(stampedFile{path, stampOf(path, true)}, func() []string { return readShebang(path) })
}
