package driver

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// RemoveAll is os.RemoveAll that also removes the folders that a command has made read-only.
func RemoveAll(path string) error {
	err := os.RemoveAll(path)
	if !errors.Is(err, fs.ErrPermission) {
		return err
	}
	// A folder is visited before it is listed, so this also reaches into those that could not be read.
	_ = filepath.WalkDir(path, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700) // the second try reports what is still in the way
		}
		return nil
	})
	return os.RemoveAll(path)
}

// MakeEmptyFolder makes a new folder in place of whatever is at a path.
func MakeEmptyFolder(path string, permissions fs.FileMode) error {
	err := os.Mkdir(path, permissions)
	if !errors.Is(err, fs.ErrExist) {
		return err
	}
	if err := RemoveAll(path); err != nil {
		return err
	}
	return os.Mkdir(path, permissions)
}

// TempPermissions are those of a program's folder for temporary files, which is among those of other users.
const TempPermissions fs.FileMode = 0o700

// TempPrefix begins the names of one owner's such folders, so that they can be found after it was killed.
func TempPrefix(owner string) string { return "xp-" + owner }

// TempName returns a new name for such a folder.
func TempName(owner string) string { return TempPrefix(owner) + rand.Text()[:8] }

// MakeTemp makes a program's folder for temporary files within the user's, and returns its absolute path.
func MakeTemp(owner string) (string, error) {
	path, err := filepath.Abs(filepath.Join(os.TempDir(), TempName(owner)))
	if err == nil {
		err = os.Mkdir(path, TempPermissions)
	}
	if err != nil {
		return "", fmt.Errorf("the command's temporary folder cannot be made; check TMPDIR: %w", err)
	}
	return path, nil
}
