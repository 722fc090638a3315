package stages

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/xp/xp/stages/driver"
)

// FileAt returns the file or folder at location, which must stay as it is until the stage's outputs are stored.
//
// A link that stays inside the folder is kept as a link, and so is one that leads nowhere. Any other is replaced by
// what it leads to, so that the folder is complete by itself. Sockets, pipes and devices in a folder are left out.
func FileAt(location string) (*File, error) {
	info, err := os.Stat(location)
	if err != nil {
		return nil, err
	}
	file := &File{Name: filepath.Base(location), Folder: info.IsDir()}
	switch {
	case info.IsDir():
		return file, file.addFolder(location, "", []fs.FileInfo{info})
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is neither a file nor a folder", file.Name)
	}
	file.addRegular(location, "", info)
	return file, nil
}

func (f *File) addRegular(location, name string, info fs.FileInfo) {
	f.Entries = append(f.Entries, FileEntry{
		Path:       name,
		Size:       info.Size(),
		Executable: info.Mode()&0o100 != 0,
		Content:    driver.OnDisk(location),
	})
}

// addFolder adds what a folder holds. parents is the folder and those above it, by which a loop of links is seen.
func (f *File) addFolder(location, name string, parents []fs.FileInfo) error {
	children, err := os.ReadDir(location)
	if err != nil {
		return err
	}
	before := len(f.Entries)
	for _, child := range children {
		childLocation := filepath.Join(location, child.Name())
		if err := f.addChild(childLocation, path.Join(name, child.Name()), parents); err != nil {
			return err
		}
	}
	if len(f.Entries) == before && name != "" {
		f.Entries = append(f.Entries, FileEntry{Path: name, EmptyFolder: true})
	}
	return nil
}

func (f *File) addChild(location, name string, parents []fs.FileInfo) error {
	info, statErr := os.Stat(location)
	if target, err := os.Readlink(location); err == nil {
		target = filepath.ToSlash(target)
		inside := !filepath.IsAbs(target) && filepath.IsLocal(path.Join(path.Dir(name), target))
		loops := slices.ContainsFunc(parents, func(parent fs.FileInfo) bool { return os.SameFile(parent, info) })
		if inside || statErr != nil || loops {
			f.Entries = append(f.Entries, FileEntry{Path: name, Link: target})
			return nil
		}
	}
	switch {
	case statErr != nil:
		return statErr
	case info.IsDir():
		return f.addFolder(location, name, append(parents, info))
	case info.Mode().IsRegular():
		f.addRegular(location, name, info)
	}
	return nil
}

// Place puts the file or folder at location. All its files get one modification time, so that none seems older than
// another. Unless they must be writable, large ones are lent, and must not be changed.
func (f *File) Place(location string, writable bool) error {
	if f.Folder {
		if err := os.MkdirAll(location, 0o777); err != nil {
			return err
		}
	}
	for _, entry := range f.Entries {
		target := filepath.Join(location, filepath.FromSlash(entry.Path))
		err := entry.place(target, writable)
		if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(filepath.Dir(target), 0o777) == nil {
			err = entry.place(target, writable)
		}
		// Two outputs may overlap, as a folder and one of its files do.
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

func (e FileEntry) place(target string, writable bool) error {
	switch {
	case e.EmptyFolder:
		return os.MkdirAll(target, 0o777)
	case e.Link != "":
		return os.Symlink(filepath.FromSlash(e.Link), target)
	case e.Lend != nil && e.Size >= driver.LendFrom && !writable && !e.Executable:
		return e.Lend(target)
	}
	part := Part{Executable: e.Executable, Write: e.CopyTo}
	if err := part.Create(target); err != nil {
		return err
	}
	return os.Chtimes(target, driver.FileTime, driver.FileTime)
}

// Create writes the part as a new file.
func (p Part) Create(location string) error {
	if p.Executable {
		// A process forked meanwhile would hold the file open for writing,
		// and starting it would fail as "text file busy".
		syscall.ForkLock.RLock()
		defer syscall.ForkLock.RUnlock()
	}
	file, err := os.OpenFile(location, os.O_WRONLY|os.O_CREATE|os.O_EXCL, p.Permissions())
	if err != nil {
		return err
	}
	return errors.Join(p.Write(file), file.Close())
}
