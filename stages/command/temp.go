package command

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// maxTempPath leaves room for the sockets that programs make in TMPDIR, whose paths end at 104 bytes on macOS.
const maxTempPath = 64

// tempFolder is a command's own TMPDIR.
type tempFolder struct {
	path string // in the user's folder for temporary files, which may be the only one with room
	name string // what the command gets: path, or a link to it if path is long
}

func makeTempFolder() (tempFolder, error) {
	path, err := os.MkdirTemp("", "xp-")
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return tempFolder{}, fmt.Errorf("the command's temporary folder cannot be made; check TMPDIR: %w", err)
	}
	temp := tempFolder{path: path, name: path}
	if len(path) > maxTempPath && runtime.GOOS != "windows" {
		link := filepath.Join("/tmp", filepath.Base(path))
		if os.Symlink(path, link) == nil {
			temp.name = link
		}
	}
	return temp, nil
}

// remove does what it can, since a leftover is no reason to lose a result.
func (t tempFolder) remove() {
	if t.name != t.path {
		_ = os.Remove(t.name)
	}
	_ = removeAll(t.path)
}

// removeAll also removes what a command made read-only.
func removeAll(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(location string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(location, 0o700) // the next attempt reports what this did not mend
		}
		return nil
	})
	return os.RemoveAll(path)
}

// emptyFolder replaces a folder with a new one.
func emptyFolder(path string) error {
	if err := removeAll(path); err != nil {
		return err
	}
	return os.Mkdir(path, 0o777)
}
