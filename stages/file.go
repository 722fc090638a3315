package stages

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/xp/xp/stages/internal/text"
)

// File is a file or a folder that a program wrote. Its content stays on disk until it is read.
type File struct {
	Extension string // of a single file, with its dot
	Folder    bool
	Entries   []FileEntry // the file itself, or the folder's files in order
}

// FileEntry is one regular file.
type FileEntry struct {
	Path       string // within the folder, with forward slashes; empty for a single file
	Size       int64
	Executable bool
	Open       func() (io.ReadCloser, error) `json:"-"`
}

// FileType is the type of *File. Expressions see the content of a JSON file, and the text of any other.
var FileType = &Type{Name: "file", Open: openFile, Saved: true, Gather: gatherFiles}

// FileAt returns the file or folder at location, which must stay as it is until the stage's outputs are stored.
// Links to files are followed.
func FileAt(location string) (*File, error) {
	info, err := os.Stat(location)
	if err != nil {
		return nil, err
	}
	file := &File{Folder: info.IsDir()}
	add := func(name string, info fs.FileInfo) error {
		full := filepath.Join(location, filepath.FromSlash(name))
		if !info.Mode().IsRegular() {
			return fmt.Errorf("%s is not a regular file", path.Join(filepath.Base(location), name))
		}
		open := func() (io.ReadCloser, error) { return os.Open(full) }
		file.Entries = append(file.Entries, FileEntry{name, info.Size(), info.Mode()&0o100 != 0, open})
		return nil
	}
	if !file.Folder {
		file.Extension = filepath.Ext(location)
		return file, add("", info)
	}
	folder := os.DirFS(location)
	return file, fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := fs.Stat(folder, name)
		if err != nil {
			return err
		}
		return add(name, info)
	})
}

// CopyTo writes the entry's content.
func (e FileEntry) CopyTo(w io.Writer) error {
	content, err := e.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	_, err = io.CopyN(w, content, e.Size)
	return err
}

func (*File) Type() *Type { return FileType }

// maxViewed bounds the files that expressions read, since all of one is held in memory.
const maxViewed = 256 << 20

func (f *File) View() (any, error) {
	if f.Folder {
		names := make([]any, len(f.Entries))
		for i, entry := range f.Entries {
			names[i] = entry.Path
		}
		return names, nil
	}
	if f.Entries[0].Size > maxViewed {
		return nil, fmt.Errorf("expressions read files of up to %s, and this one has %s", FormatBytes(maxViewed), FormatBytes(float64(f.Entries[0].Size)))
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
	if strings.EqualFold(f.Extension, ".json") {
		return text.ParseJSON(data)
	}
	return strings.TrimRight(string(data), "\r\n"), nil
}

func (f *File) Export() []Part {
	parts := make([]Part, len(f.Entries))
	for i, entry := range f.Entries {
		parts[i] = Part{Suffix: f.Extension, Executable: entry.Executable, Write: entry.CopyTo}
		if f.Folder {
			parts[i].Suffix = "/" + entry.Path
		}
	}
	return parts
}

// Encode writes the length of a JSON index, the index, and the entries' contents.
func (f *File) Encode(w io.Writer) error {
	index, err := json.Marshal(f)
	if err != nil {
		return err
	}
	_, err = w.Write(append(binary.LittleEndian.AppendUint64(nil, uint64(len(index))), index...))
	for i := 0; i < len(f.Entries) && err == nil; i++ {
		err = f.Entries[i].CopyTo(w)
	}
	return err
}

func openFile(blob Blob) (Value, error) {
	content, err := blob.Open()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	var indexSize int64
	if err := binary.Read(content, binary.LittleEndian, &indexSize); err != nil {
		return nil, err
	}
	file := new(File)
	if err := json.NewDecoder(io.LimitReader(content, indexSize)).Decode(file); err != nil {
		return nil, err
	}
	offset := 8 + indexSize
	for i, entry := range file.Entries {
		file.Entries[i].Open = blob.section(offset, entry.Size)
		offset += entry.Size
	}
	return file, nil
}

func (b Blob) section(offset, size int64) func() (io.ReadCloser, error) {
	return func() (io.ReadCloser, error) {
		content, err := b.Open()
		if err != nil {
			return nil, err
		}
		if _, err := content.Seek(offset, io.SeekStart); err != nil {
			content.Close()
			return nil, err
		}
		return struct {
			io.Reader
			io.Closer
		}{io.LimitReader(content, size), content}, nil
	}
}

// gatherFiles makes a folder with every point's file or folder, named by its number.
func gatherFiles(points []AtPoint) (Value, error) {
	folder := &File{Folder: true}
	for _, point := range points {
		file := point.Value.(*File)
		for _, entry := range file.Entries {
			entry.Path = path.Join(point.Number+file.Extension, entry.Path)
			folder.Entries = append(folder.Entries, entry)
		}
	}
	return folder, nil
}
