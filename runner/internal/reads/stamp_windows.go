package reads

import (
	"errors"
	"io/fs"
	"os"
)

func stampOf(path string, follow bool) stamp {
	stat := os.Lstat
	if follow {
		stat = os.Stat
	}
	info, err := stat(path)
	switch {
	case errors.Is(err, fs.ErrPermission):
		return stamp{form: formUnreadable}
	case err != nil:
		return stamp{form: formMissing}
	}
	modified := info.ModTime().UnixNano()
	found := stamp{form: formSpecial, executable: true, size: info.Size(), modified: modified, changed: modified}
	switch {
	case info.Mode()&fs.ModeSymlink != 0:
		found.form = formLink
	case info.IsDir():
		found.form = formFolder
	case info.Mode().IsRegular():
		found.form = formFile
	}
	return found
}
