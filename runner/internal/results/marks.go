package results

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// mark is a tag or an acceptance: a small JSON file beside a series' versions, which git may have to merge.
type mark[T any] struct {
	file  string // its name
	value T
	err   error // why it cannot be read
}

const markExtension = ".json"

// readMarks returns those in a folder, which need not exist, in the order of their files' names.
func readMarks[T any](folder string) (marks []*mark[T], err error) {
	files, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		return nil, err
	}
	for _, file := range files {
		name := file.Name()
		if filepath.Ext(name) != markExtension || strings.HasPrefix(name, ".") { // as editors and macOS leave
			continue
		}
		m := &mark[T]{file: name}
		m.err = readMark(filepath.Join(folder, name), &m.value)
		if !errors.Is(m.err, fs.ErrNotExist) { // or else it has just been removed
			marks = append(marks, m)
		}
	}
	return marks, nil
}

func readMark(path string, value any) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, value); err != nil {
		const message = "%s cannot be read (%w); if git has left a conflict in it, keep one side, or else remove it"
		return fmt.Errorf(message, path, err)
	}
	return nil
}
