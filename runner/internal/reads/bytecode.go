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
	if thread := p.threads[access.Thread.ID()]; thread != nil && isCompiledFrom(access.Path, thread.justStatted) {
		return thread.justStatted, true
	}
	return sourceBeside(access.Path), false
}

// isCompiledFrom reports whether bytecode has the name that Python gives to that of a source. A file that is loaded
// by its path may have any extension.
func isCompiledFrom(bytecode, source string) bool {
	name := filepath.Base(source)
	stem := strings.TrimSuffix(name, filepath.Ext(name))
	return stem != name && filepath.Ext(name) != ".pyc" && sourceName(bytecode) == stem+".py"
}

// sourceName returns the name of the file that bytecode was compiled from, or "" if it has no tag and so no source.
func sourceName(bytecode string) string {
	name := filepath.Base(bytecode)
	if !strings.HasSuffix(name, ".pyc") || strings.Count(name, ".") < 2 {
		return ""
	}
	// Both the name and the tag may hold dots, as in lr0.1.cpython-312-pytest-8.3.pyc.
	for _, tag := range []string{".cpython-", ".pypy"} {
		if stem, _, found := strings.Cut(name, tag); found {
			return stem + ".py"
		}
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
	written.changed = max(written.changed, lastRelinked(source))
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

// lastRelinked returns when the newest of the links that lead from a path to its file was made, or 0.
func lastRelinked(path string) (changed int64) {
	for range maxLinks {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		changed = max(changed, stampOf(path, false).changed)
		if !filepath.IsAbs(target) {
			folder, _ := filepath.Split(path)
			target = folder + target
		}
		path = target
	}
	return changed
}

// checksSource reports whether bytecode is of the sort that Python compares with a hash of its source (PEP 552).
func checksSource(bytecode string) bool {
	const magicSize = 4
	const checkedFlags = "\x03\x00\x00\x00"
	head := driver.HeadOf(bytecode, magicSize+int64(len(checkedFlags)))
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
	prefix := bytecodePrefix(r.try.scope.Env)
	type key struct{ path, state, prefix string }
	clean := func(path, state string) {
		r.checker.cleaned.get(key{path, state, prefix}, func() bool {
			removeOutdatedBytecodeOf(path, prefix)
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

// bytecodePrefix returns the folder in which the environment tells Python to keep all bytecode, or "".
func bytecodePrefix(environment []string) (prefix string) {
	for _, variable := range environment {
		if folder, found := strings.CutPrefix(variable, "PYTHONPYCACHEPREFIX="); found && filepath.IsAbs(folder) {
			prefix = filepath.Clean(folder)
		}
	}
	return prefix
}

// removeOutdatedBytecodeOf takes a source, or a folder of them. What it may not remove stays.
func removeOutdatedBytecodeOf(path, prefix string) {
	removeIfOutdated := func(bytecode string) {
		source := sourceBeside(bytecode)
		if name := sourceName(bytecode); prefix != "" && name != "" { // below it, the folders mirror the sources'
			source = filepath.Join(strings.TrimPrefix(filepath.Dir(bytecode), prefix), name)
		}
		if source != "" && mayBeOutdated(bytecode, source) {
			_ = os.Remove(bytecode)
		}
	}
	if !strings.HasSuffix(path, ".py") {
		_ = filepath.WalkDir(filepath.Join(prefix, path), func(path string, _ fs.DirEntry, _ error) error {
			removeIfOutdated(path)
			return nil
		})
		return
	}
	folder := child(filepath.Dir(path), bytecodeFolder)
	if prefix != "" {
		folder = filepath.Join(prefix, filepath.Dir(path))
	}
	for _, name := range namesIn(folder) {
		if sourceName(name) == filepath.Base(path) {
			removeIfOutdated(child(folder, name))
		}
	}
}
