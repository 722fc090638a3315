package results

import (
	"cmp"
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/machine"
)

// A large file is stored once in a results folder, however many points and versions hold it. Where the file system
// has reflinks, each copy is one. Otherwise the copies are hard links, and read-only, since an edit of one would
// change all. No file is ever hard-linked to the cache's, to which a command might write.

// largeSize is the size from which a file is shared.
const largeSize = 1 << 20

// largeID is what files must have in common to be one file.
type largeID struct {
	hash       digest.Hash
	executable bool
}

// largeFiles knows where the results folder has large files.
type largeFiles struct {
	mu      sync.Mutex
	own     map[largeID]*largeCopy
	earlier map[largeID][]string // in other versions, the newest first; nil until they have been looked for
}

// largeCopy is the draft's first copy of a large file.
type largeCopy struct {
	mu   sync.Mutex // held while it is written
	name string     // empty until it is there
}

func (l *largeFiles) copyOf(id largeID) *largeCopy {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.own == nil {
		l.own = map[largeID]*largeCopy{}
	}
	if l.own[id] == nil {
		l.own[id] = new(largeCopy)
	}
	return l.own[id]
}

func (l *largeFiles) inEarlierVersions(folder string, id largeID) []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.earlier != nil {
		return l.earlier[id]
	}
	l.earlier = map[largeID][]string{}
	for _, version := range NewestFirst(folder) {
		header, err := version.Header()
		if err != nil {
			continue
		}
		for _, file := range header.Large {
			listed := largeID{file.Hash, file.Executable}
			path := pathOfListed(file.Path)
			if filepath.IsLocal(path) {
				l.earlier[listed] = append(l.earlier[listed], version.Path(path))
			}
		}
	}
	return l.earlier[id]
}

func (l *largeFiles) list() (files []LargeFile) {
	for id, first := range l.own {
		if first.name != "" {
			files = append(files, LargeFile{Path: listedName(first.name), Hash: id.hash, Executable: id.executable})
		}
	}
	slices.SortFunc(files, func(a, b LargeFile) int { return cmp.Compare(a.Path, b.Path) })
	return files
}

// addLarge adds a file whose hash is known, and writes it only if there is no other way.
func (d *Draft) addLarge(file *File, content Content) error {
	id := largeID{content.Hash, content.Executable}
	first := d.large.copyOf(id)
	first.mu.Lock()
	defer first.mu.Unlock()
	file.Hash = content.Hash
	file.Size = content.Size
	shared := d.clone(file, content)
	if !shared {
		shared = d.link(d.Folder.Path(file.Path), id, first)
	}
	if !shared {
		if err := d.write(file, content); err != nil {
			return err
		}
	}
	d.noteLarge(file, first)
	return nil
}

// shareWritten replaces a large file that has just been written by a link, if the results folder has it already.
func (d *Draft) shareWritten(file *File) {
	id := largeID{file.Hash, file.Executable}
	first := d.large.copyOf(id)
	first.mu.Lock()
	defer first.mu.Unlock()
	temporary := d.Folder.Path(draftPrefix + rand.Text())
	if linked := d.link(temporary, id, first); linked {
		if err := os.Rename(temporary, d.Folder.Path(file.Path)); err != nil {
			os.Remove(temporary) // the copy that was written stays
		}
	}
	d.noteLarge(file, first)
}

func (d *Draft) noteLarge(file *File, first *largeCopy) {
	_ = machine.MakeReadOnly(d.Folder.Path(file.Path)) // this fails for another user's file, which is read-only
	if first.name == "" {
		first.name = file.Path
	}
}

func (d *Draft) clone(file *File, content Content) bool {
	if content.Clone == nil {
		return false
	}
	opened, err := d.open(file, content)
	if err != nil {
		return false
	}
	cloned := content.Clone(opened)
	if opened.Close() != nil || !cloned {
		os.Remove(opened.Name())
		return false
	}
	return true
}

// link makes path another name of a copy that the results folder has, and reports whether there was one.
func (d *Draft) link(path string, id largeID, first *largeCopy) bool {
	linkTo := func(source string) bool { return d.create(path, func() error { return os.Link(source, path) }) == nil }
	if first.name != "" {
		return linkTo(d.Folder.Path(first.name))
	}
	for _, source := range d.large.inEarlierVersions(filepath.Dir(string(d.series)), id) {
		info, err := os.Lstat(source)
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		// An old version may have been damaged, which must not spread.
		if hash, err := digest.SumFile(source); err == nil && hash == id.hash {
			return linkTo(source)
		}
	}
	return false
}
