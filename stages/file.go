package stages

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"unicode"

	"github.com/xp/xp/stages/internal/text"
)

// File is a file or a folder that a program wrote. Its content stays on disk until it is read.
type File struct {
	// Name is the path that it was written with, with forward slashes, such as out/scan.nii.gz.
	Name   string
	Folder bool
	// Entries holds the file itself, or else the folder's files, links and empty folders in order.
	Entries []FileEntry

	// Origin is the same for the outputs of one stage. The runner sets it, and it is no part of the value.
	Origin string `json:"-"`
}

// FileEntry is one regular file, link or empty folder.
type FileEntry struct {
	Path        string // within the folder, with forward slashes; empty for a single file
	Size        int64
	Executable  bool
	Link        string // what a symbolic link holds
	EmptyFolder bool

	Content Content `json:"-"` // of a regular file
	// Lend, if set, puts the content at a path without a copy. It must not be changed there.
	Lend func(path string) error `json:"-"`
}

// Content is the bytes of a file, wherever they are.
type Content interface {
	Open() (io.ReadCloser, error)
}

// Open returns the content of a regular file.
func (e FileEntry) Open() (io.ReadCloser, error) { return e.Content.Open() }

// Regular reports whether the entry is a file with content.
func (e FileEntry) Regular() bool { return e.Link == "" && !e.EmptyFolder }

// FileType is the type of *File. Expressions see the content of a JSON file, and the text of any other.
// It has no Decode, since the runner stores files as they are.
var FileType = &Type{Name: "file", Saved: true, Gather: gatherFiles}

// Extension returns the whole extension of a single file, such as .csv or .nii.gz. A folder has none.
// A dot before a digit, as in rate-0.1.csv, does not begin one.
func (f *File) Extension() string {
	if f.Folder {
		return ""
	}
	name := path.Base(f.Name)
	stem := strings.TrimSuffix(name, path.Ext(name))
	for isSuffix(path.Ext(stem)) && path.Ext(stem) != stem {
		stem = strings.TrimSuffix(stem, path.Ext(stem))
	}
	return name[len(stem):]
}

// isSuffix reports whether text is a dot and a word, which begins with a letter.
func isSuffix(text string) bool {
	for i, r := range strings.TrimPrefix(text, ".") {
		if !unicode.IsLetter(r) && (i == 0 || !unicode.IsDigit(r)) {
			return false
		}
	}
	return len(text) > 1
}

// CopyTo writes the content of a regular file.
func (e FileEntry) CopyTo(w io.Writer) error {
	content, err := e.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	_, err = io.Copy(w, content)
	return err
}

func (*File) Type() *Type { return FileType }

// maxViewed bounds the files that expressions read, since all of one is held in memory.
const maxViewed = 256 << 20

func (f *File) View() (any, error) {
	if f.Folder {
		names := []any{}
		for _, entry := range f.Entries {
			if !entry.EmptyFolder {
				names = append(names, entry.Path)
			}
		}
		return names, nil
	}
	if size := f.Entries[0].Size; size > maxViewed {
		return nil, fmt.Errorf("expressions read files of up to %s, and %s has %s",
			FormatBytes(maxViewed), f.Name, FormatBytes(float64(size)))
	}
	content, err := f.Entries[0].Open()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	data, err := io.ReadAll(text.NewReader(content))
	if err != nil {
		return nil, err
	}
	if !strings.EqualFold(path.Ext(f.Name), ".json") {
		return strings.TrimRight(string(data), "\r\n"), nil
	}
	value, err := text.ParseJSON(data)
	if err != nil {
		return nil, fmt.Errorf("%s is %w; have the program write one JSON value there and nothing else", f.Name, err)
	}
	return value, nil
}

// Export returns the regular files.
func (f *File) Export() []Part {
	var parts []Part
	for _, entry := range f.Entries {
		if entry.Regular() {
			parts = append(parts, Part{Suffix: f.Suffix(entry), Executable: entry.Executable, Write: entry.CopyTo})
		}
	}
	return parts
}

// Suffix returns what follows an output's name where an entry is saved: the extension, or the path in the folder.
func (f *File) Suffix(entry FileEntry) string {
	if f.Folder {
		return "/" + entry.Path
	}
	return f.Extension()
}

// Encode writes a list of the entries, and then their contents.
func (f *File) Encode(w io.Writer) error {
	err := json.NewEncoder(w).Encode(f)
	for _, part := range f.Export() {
		err = errors.Join(err, part.Write(w))
	}
	return err
}

// gatherFiles makes a folder with every point's file or folder, named by its number.
func gatherFiles(points []AtPoint) (Value, error) {
	first := points[0].Value.(*File)
	folder := &File{Name: strings.TrimSuffix(first.Name, first.Extension()), Folder: true}
	for _, point := range points {
		file := point.Value.(*File)
		if len(file.Entries) == 0 {
			folder.Entries = append(folder.Entries, FileEntry{Path: point.Number, EmptyFolder: true})
		}
		for _, entry := range file.Entries {
			entry.Path = point.Number + file.Suffix(entry)
			folder.Entries = append(folder.Entries, entry)
		}
	}
	return folder, nil
}
