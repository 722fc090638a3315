package reads

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/xp/xp/stages/driver"
)

// Python runs cached bytecode while its source has the same size and the same second of modification. So after a quick
// edit, or a copy that keeps times, it would run old code, and xp would record the new source as what it ran.
// Bytecode that may be older than its source is therefore kept from Python, which compiles the source again.

const bytecodeFolder = "__pycache__"

// sourceOf returns the source that an access to cached bytecode stands for, or "".
// An import stats the source just before it opens the bytecode, and importing says that the thread has done so.
// Other readers, such as tar, must find the bytecode as it is.
func (p *python) sourceOf(access driver.Access) (source string, importing bool) {
	if access.Op != driver.OpRead || !strings.HasSuffix(access.Path, ".pyc") {
		return "", false
	}
	name := sourceName(access.Path)
	if thread := p.threads[access.Thread.ID()]; thread != nil && filepath.Base(thread.justStatted) == name {
		return thread.justStatted, true
	}
	return sourceBeside(access.Path), false
}

// sourceName returns the name of the file that bytecode was compiled from, or "" if it has no tag and so no source.
func sourceName(bytecode string) string {
	name := filepath.Base(bytecode)
	if !strings.HasSuffix(name, ".pyc") || strings.Count(name, ".") < 2 {
		return ""
	}
	return moduleName(name) + ".py"
}

// sourceBeside returns the source of a file in __pycache__, or "".
func sourceBeside(bytecode string) string {
	folder, _ := filepath.Split(bytecode)
	parent, cached := strings.CutSuffix(folder, bytecodeFolder+string(filepath.Separator))
	if name := sourceName(bytecode); cached && name != "" {
		return parent + name
	}
	return ""
}

// mayBeOutdated reports whether a source may have changed since Python compiled it to that file.
func mayBeOutdated(bytecode, source string) bool {
	compiled := stampOf(bytecode, true)
	written := stampOf(source, true)
	if compiled.form != formFile || written.form != formFile {
		return false
	}
	tick := coarsestTick.Nanoseconds()
	if !isInstalled(filepath.ToSlash(source)) {
		// Unlike the time of modification, that of the last change cannot be set back.
		return max(written.changed, written.modified)+tick > compiled.modified
	}

	// Libraries are slow to compile, and installers upset those times: they compile at once, unpack bytecode beside its
	// source in any order, and link the files of one environment into the next.
	compiledHere := compiled.changed < compiled.modified+tick // it has not been copied or linked since
	switch {
	case written.modified > compiled.modified: // an edit, or an installer that unpacked the source last
		return !checksSource(bytecode)
	case compiledHere && written.changed > compiled.changed: // a copy that kept its times, or a new link
		// Bytecode that Python cannot write afresh would be compiled at every run.
		return isWritable(bytecode) && !checksSource(bytecode)
	}
	return false
}

// checksSource reports whether bytecode is of the sort that Python compares with a hash of its source (PEP 552).
func checksSource(bytecode string) bool {
	const magicSize = 4
	const checkedFlags = "\x03\x00\x00\x00"
	head := headOf(bytecode, magicSize+int64(len(checkedFlags)))
	return len(head) > magicSize && head[magicSize:] == checkedFlags
}

func isWritable(path string) bool {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err == nil {
		file.Close()
	}
	return err == nil
}

// removeOutdatedBytecode serves where accesses are not seen, and so no file can be hidden from Python.
// It goes through each inferred path once for each state that the path has in a run.
func (r *Recorder) removeOutdatedBytecode() {
	type key struct{ path, state string }
	clean := func(path, state string) {
		r.checker.cleaned.get(key{path, state}, func() bool {
			removeOutdatedBytecodeOf(path)
			return true
		})
	}
	for tree, state := range r.before.trees {
		if tree.kind != kindInstall {
			clean(tree.path, state)
		}
	}
	for _, path := range r.try.scope.Declared {
		clean(realPath(path), "")
	}
}

// removeOutdatedBytecodeOf takes a source, or a folder of them. What it may not remove stays.
func removeOutdatedBytecodeOf(path string) {
	removeIfOutdated := func(bytecode string) {
		if source := sourceBeside(bytecode); source != "" && mayBeOutdated(bytecode, source) {
			_ = os.Remove(bytecode)
		}
	}
	if strings.HasSuffix(path, ".py") {
		folder := child(filepath.Dir(path), bytecodeFolder)
		for _, name := range namesIn(folder) {
			if sourceName(name) == filepath.Base(path) {
				removeIfOutdated(child(folder, name))
			}
		}
		return
	}
	_ = filepath.WalkDir(path, func(path string, _ fs.DirEntry, _ error) error {
		removeIfOutdated(path)
		return nil
	})
}
