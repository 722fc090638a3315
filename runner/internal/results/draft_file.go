package results

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"unicode/utf8"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/stages"
)

// Content is what goes into a file of a version.
type Content struct {
	stages.Part
	// Hash and Size may be known beforehand, as those of a blob are. A large file then need not be written again.
	Hash digest.Hash
	Size int64
	// Clone, if set, tries to make the file a reflink.
	Clone func(target *os.File) bool
}

// Add writes a file, a link or an empty folder at file.Path, and fills in its hash and size. An error of the
// content's own comes back as it is.
func (d *Draft) Add(file *File, content Content) error {
	if !filepath.IsLocal(filepath.FromSlash(file.Path)) {
		return fmt.Errorf("%q cannot name a file in a results folder", file.Path)
	}
	if !utf8.ValidString(file.Path) {
		file.RawPath = []byte(file.Path)
	}
	d.fileCount.Add(1)
	path := d.Folder.Path(file.Path)
	switch {
	case file.EmptyFolder:
		return d.create(path, func() error { return os.MkdirAll(path, 0o777) })
	case file.Link != "":
		return d.create(path, func() error { return os.Symlink(filepath.FromSlash(file.Link), path) })
	}
	file.Executable = content.Executable
	if content.Size >= largeSize {
		return d.addLarge(file, content)
	}
	if err := d.write(file, content); err != nil {
		return err
	}
	if file.Size >= largeSize && file.Output != "" {
		d.shareWritten(file)
	}
	return nil
}

// create calls makeIt, after making the folders above path if they are missing.
func (d *Draft) create(path string, makeIt func() error) error {
	err := makeIt()
	if errors.Is(err, fs.ErrNotExist) && filepath.Dir(path) != string(d.Folder) {
		folder := filepath.Dir(path)
		folderErr := d.create(folder, func() error { return os.Mkdir(folder, 0o777) })
		if folderErr != nil && !errors.Is(folderErr, fs.ErrExist) {
			return folderErr
		}
		err = makeIt()
	}
	if err != nil {
		return d.unwritable(err)
	}
	return nil
}

func (d *Draft) open(file *File, content Content) (opened *os.File, err error) {
	path := d.Folder.Path(file.Path)
	err = d.create(path, func() (err error) {
		opened, err = digest.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, content.Permissions())
		return err
	})
	return opened, err
}

var writeBuffers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, 64<<10) }}

// measuringWriter hashes and counts what passes through it.
type measuringWriter struct {
	to   io.Writer
	hash digest.Hasher
	size int64
}

func (w *measuringWriter) Write(data []byte) (int, error) {
	w.hash.Write(data)
	w.size += int64(len(data))
	return w.to.Write(data)
}

func (d *Draft) write(file *File, content Content) error {
	opened, err := d.open(file, content)
	if err != nil {
		return err
	}
	measured := &measuringWriter{to: opened}
	buffer := writeBuffers.Get().(*bufio.Writer)
	defer writeBuffers.Put(buffer)
	buffer.Reset(measured)
	contentErr := stages.Guard(func() error { return content.Write(buffer) })
	// If the disk failed, Flush returns that error again. So any other error is the content's own.
	if err := errors.Join(buffer.Flush(), opened.Close()); err != nil {
		return d.unwritable(err)
	}
	file.Hash = measured.hash.Sum()
	file.Size = measured.size
	return contentErr
}
