package results

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A mark is a tag or an acceptance: a small JSON file beside a series' versions, which git may have to merge.

const markExtension = ".json"

// readMarks calls found for each mark in a folder that can be read, in the order of their files' names.
// Its error is about the first one that cannot.
func readMarks[T any](folder string, found func(file string, mark *T)) (firstErr error) {
	files, _ := os.ReadDir(folder) // no folder, no marks
	for _, file := range files {
		name := file.Name()
		if filepath.Ext(name) != markExtension || strings.HasPrefix(name, ".") { // as editors and macOS leave
			continue
		}
		path, mark := filepath.Join(folder, name), new(T)
		text, err := os.ReadFile(path)
		if err == nil {
			err = json.Unmarshal(text, mark)
		}
		if err == nil {
			found(name, mark)
		} else if firstErr == nil {
			const message = "%s cannot be read (%w); if git has left a conflict in it, keep one side, or else remove it"
			firstErr = fmt.Errorf(message, path, err)
		}
	}
	return firstErr
}

// CheckTags returns an error if the file of some tag cannot be read.
func (s Series) CheckTags() error { return readMarks(s.path(tagsFolder), func(string, *Tag) {}) }

// CheckAcceptances returns an error if the file of some acceptance cannot be read.
func (s Series) CheckAcceptances() error {
	return readMarks(s.path(acceptedFolder), func(string, *Acceptance) {})
}
