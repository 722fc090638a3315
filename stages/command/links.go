package command

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/xp/xp/stages/driver"
)

// An output that is or holds a link is saved with what the link leads to. The command need not have opened that,
// so xp reads it on the command's behalf, and the observer must know.

// collector is the driver.Thread of those reads.
type collector struct{}

func (collector) ID() int           { return 0 }
func (collector) Lineage() []string { return nil }

// observeLinks tells the observer of all that the outputs reach through links.
func (e execution) observeLinks() {
	if e.workspace.Observer == nil {
		return
	}
	var walk linkWalk
	for _, written := range e.in.Outputs {
		walk.output(e.workspace.Folder, filepath.Clean(written))
	}
	if len(walk.accesses) > 0 && e.workspace.Succeeded { // no try has begun in this run
		e.workspace.Observer.Begin(e.scope(nil, tempFolder{}))
	}
	for _, access := range walk.accesses {
		e.workspace.Observer.Saw(access)
	}
}

type linkWalk struct{ accesses []driver.Access }

func (w *linkWalk) output(folder, written string) {
	linked := false
	for part := written; part != "."; part = filepath.Dir(part) {
		info, err := os.Lstat(filepath.Join(folder, part))
		linked = linked || err == nil && info.Mode()&fs.ModeSymlink != 0
	}
	w.visit(filepath.Join(folder, written), linked, nil)
}

// visit looks at a path, which is linked if the way to it has a link. parents are the folders above it.
func (w *linkWalk) visit(location string, linked bool, parents []fs.FileInfo) {
	info, err := os.Stat(location)
	isFolder := err == nil && info.IsDir()
	if linked {
		access := driver.Access{Op: driver.OpRead, Path: location, Thread: collector{}}
		if isFolder {
			access.Op = driver.OpList
		}
		w.accesses = append(w.accesses, access)
	}
	if !isFolder || slices.ContainsFunc(parents, func(parent fs.FileInfo) bool { return os.SameFile(parent, info) }) {
		return
	}
	entries, _ := os.ReadDir(location) // collecting the output reports it
	for _, entry := range entries {
		isLink := entry.Type()&fs.ModeSymlink != 0
		if linked || isLink || entry.IsDir() {
			w.visit(filepath.Join(location, entry.Name()), linked || isLink, append(parents, info))
		}
	}
}
