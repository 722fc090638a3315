package command

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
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

// copyFiles puts a command's files into its folder.
func copyFiles(ctx context.Context, folder string, files []stages.Path) error {
	sources := map[string]string{}
	for name, source := range placed(files) {
		earlier, taken := sources[name]
		if earlier == source {
			continue
		}
		if taken {
			const message = "%s and %s would both be %s in the command's folder; put one of them under reads"
			return stages.BadSetting("files", message, earlier, source, name)
		}
		sources[name] = source
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := copyFile(filepath.Join(folder, filepath.FromSlash(name)), source); err != nil {
			return fmt.Errorf("%s cannot be copied into the command's folder: %w", name, err)
		}
	}
	for _, name := range emptyFolders(files) {
		if err := os.MkdirAll(filepath.Join(folder, name), 0o777); err != nil {
			return fmt.Errorf("%s cannot be made in the command's folder: %w", name, err)
		}
	}
	return nil
}

func emptyFolders(files []stages.Path) []string {
	var names []string
	for _, p := range files {
		if p.Folder && len(p.Files) == 0 {
			names = append(names, p.Name)
		}
		for _, folder := range p.Folders {
			names = append(names, filepath.Join(p.Name, folder))
		}
	}
	return names
}

func copyFile(destination, source string) error {
	file, err := stages.FileAt(source)
	if err != nil {
		return err
	}
	if file.Folder {
		return errors.New("it has become a folder")
	}
	entry := file.Entries[0]
	return createFile(destination, stages.Part{Executable: entry.Executable, Write: entry.CopyTo})
}

// createFile makes a file, and the folders above it if they are missing. Its time is that of all that a command gets.
func createFile(location string, content stages.Part) error {
	err := content.Create(location)
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(filepath.Dir(location), 0o777) == nil {
		err = content.Create(location)
	}
	if err != nil {
		return err
	}
	return os.Chtimes(location, driver.FileTime, driver.FileTime)
}

// isUntouched reports whether a copy of one of files is as the command got it. Any write changes its time, but
// `cp -p` and `mv` bring that of another file that it got, so the content is compared too.
func isUntouched(location, source string) bool {
	info, err := os.Lstat(location)
	if err != nil || !info.ModTime().Equal(driver.FileTime) {
		return false
	}
	now, err := digestOf(location)
	before, sourceErr := digestOf(source)
	return err != nil || sourceErr != nil || now == before
}

func digestOf(location string) (string, error) {
	file, err := os.Open(location)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return string(hash.Sum(nil)), err
}
