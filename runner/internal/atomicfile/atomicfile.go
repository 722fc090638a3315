// Package atomicfile writes a file under another name and renames it, so that no reader ever sees a part of it.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/xp/xp/runner/internal/digest"
)

// Options says how to write. The zero Options suit a file that can be made again if the power fails.
type Options struct {
	// Permissions are those of the new file, exactly. By default they are 0666 less the umask.
	Permissions fs.FileMode
	// Durable flushes the file and its folder to disk.
	Durable bool
	// KeepExisting leaves a file that is there already, so that the first of several writers wins.
	KeepExisting bool
	// TempIn is the folder for the unfinished file, on the same file system. By default it is the file's own.
	TempIn string
}

// WriteBytes is Write for content that is at hand.
func WriteBytes(path string, data []byte, options Options) error {
	return Write(path, options, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// Write replaces the file at path with what write produces, and makes its folder if need be.
// After an error the old file is as it was.
func Write(path string, options Options, write func(io.Writer) error) error {
	folder := options.TempIn
	if folder == "" {
		folder = filepath.Dir(path)
	}
	temporary := filepath.Join(folder, ".xp-"+rand.Text())
	var file *os.File
	err := InFolder(path, func() (err error) {
		file, err = digest.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		return err
	})
	if err != nil {
		return err
	}
	err = fill(file, options, write)
	if err == nil && options.KeepExisting {
		// Unlike a rename, a link replaces nothing. Where there are no links, the last writer wins.
		if linkErr := os.Link(temporary, path); linkErr == nil || errors.Is(linkErr, fs.ErrExist) {
			return os.Remove(temporary)
		}
	}
	if err == nil {
		err = Rename(temporary, path)
	}
	if err != nil {
		os.Remove(temporary)
		return err
	}
	if options.Durable {
		SyncFolder(filepath.Dir(path))
	}
	return nil
}

func fill(file *os.File, options Options, write func(io.Writer) error) error {
	err := write(file)
	if err == nil && options.Permissions != 0 {
		err = file.Chmod(options.Permissions)
	}
	if err == nil && options.Durable {
		err = file.Sync()
	}
	if closeErr := file.Close(); err == nil {
		return closeErr
	}
	return err
}

// InFolder calls create. If that fails because path's folder is missing, it makes the folder and calls again.
func InFolder(path string, create func() error) error {
	err := create()
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return create()
}

// SyncFolder flushes a folder's entries to disk, where the system can.
func SyncFolder(path string) {
	if folder, err := os.Open(path); err == nil {
		_ = folder.Sync() // Windows and some network file systems refuse
		folder.Close()
	}
}

// Rename gives a finished file its name, and makes its folder if need be.
func Rename(temporary, path string) error {
	return InFolder(path, func() error { return os.Rename(temporary, path) })
}
