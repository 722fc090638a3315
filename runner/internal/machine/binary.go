// Package machine answers questions about the running program and the computer under it.
package machine

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"

	"github.com/xp/xp/runner/internal/digest"
)

// Executable returns a path to the running binary. On Linux it holds even after the file has been replaced.
func Executable() (string, error) {
	if runtime.GOOS == "linux" {
		return "/proc/self/exe", nil
	}
	return os.Executable()
}

// BinaryID identifies the code of the running binary. It is the last field of the Go build ID, which is the hash of
// the binary's content, or the hash of the file where the build ID was replaced.
var BinaryID = sync.OnceValues(func() (string, error) {
	path, err := Executable()
	if err != nil {
		return "", err
	}
	file, err := os.Open(path)
	if err != nil {
		return "", fmt.Errorf("xp cannot read its own binary, which its cache keys depend on: %w", err)
	}
	defer file.Close()
	// The linker puts the ID near the start: in an ELF note, or in quotes at the head of the code.
	head := make([]byte, 32<<10)
	n, _ := io.ReadFull(file, head)
	for _, marker := range []string{"\x04\x00\x00\x00Go\x00\x00", "\xff Go build ID: \""} {
		_, rest, _ := strings.Cut(string(head[:n]), marker)
		match := buildID.FindStringSubmatch(rest[:min(len(rest), 100)])
		if match != nil && len(match[0]) == buildIDLength {
			return match[1], nil
		}
	}
	hash, err := digest.SumFile(path)
	return hash.String(), err
})

// buildIDLength is that of four hashes of 20 characters, with slashes between them.
const buildIDLength = 4*20 + 3

var buildID = regexp.MustCompile(`^[\w-]+/[\w-]+/[\w-]+/([\w-]{20})`)

const module = "github.com/xp/xp"

// Version returns xp's version as the go command recorded it, also where xp is a dependency of a user's program.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == module && m.Version != "" {
				return m.Version
			}
		}
	}
	return "(devel)"
}
