package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"syscall"

	"github.com/xp/xp/stages"
)

// placed yields each of files: its path in the command's folder, with forward slashes, and where it comes from.
func placed(files []stages.Path) iter.Seq2[string, string] {
	return func(yield func(name, source string) bool) {
		for _, p := range files {
			if !p.Folder && !yield(path.Clean(filepath.ToSlash(p.Name)), p.Location) {
				return
			}
			for _, file := range p.Files {
				if !yield(path.Join(filepath.ToSlash(p.Name), file), p.Locate(file)) {
					return
				}
			}
		}
	}
}

// sourceOf returns where the file that a script calls ./name or folder/name comes from, or "".
func sourceOf(files []stages.Path, word string) string {
	if wanted := path.Clean(word); path.Base(word) != word {
		for name, source := range placed(files) {
			if name == wanted {
				return source
			}
		}
	}
	return ""
}

func copyFiles(ctx context.Context, folder string, files []stages.Path) error {
	sources := map[string]string{}
	for name, source := range placed(files) {
		if earlier, taken := sources[name]; earlier == source {
			continue
		} else if taken {
			return stages.BadSetting("files", "%s and %s would both be %s in the command's folder; put one of them under reads", earlier, source, name)
		}
		sources[name] = source
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := copyFile(filepath.Join(folder, filepath.FromSlash(name)), source); err != nil {
			return fmt.Errorf("%s cannot be copied into the command's folder: %w", name, err)
		}
	}
	for _, p := range files {
		if p.Folder && len(p.Files) == 0 {
			if err := os.MkdirAll(filepath.Join(folder, p.Name), 0o777); err != nil {
				return err
			}
		}
	}
	return nil
}

func copyFile(destination, source string) error {
	file, err := stages.FileAt(source)
	if err != nil {
		return err
	}
	return writeFile(destination, file.Entries[0].Executable, file.Entries[0].CopyTo)
}

// writeFile makes a new file, and the folders above it if they are missing.
func writeFile(location string, executable bool, write func(io.Writer) error) error {
	mode := fs.FileMode(0o666)
	if executable {
		mode = 0o777
		// A process forked meanwhile would hold the file open for writing, and starting it would fail as "text file busy".
		syscall.ForkLock.RLock()
		defer syscall.ForkLock.RUnlock()
	}
	create := func() (*os.File, error) { return os.OpenFile(location, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode) }
	file, err := create()
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(filepath.Dir(location), 0o777) == nil {
		file, err = create()
	}
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}
