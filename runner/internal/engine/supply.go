package engine

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/runner/internal/store"
	"github.com/xp/xp/stages"
)

// lookupInVersions takes from the versions a command's latest result that is wanted, and whose reads hold.
func (j *Job) lookupInVersions(wanted func(*results.Computation) bool) *Outcome {
	f, recipe := j.finder(), j.Computation().Recipe
	for saved := range f.library.Find(recipe) {
		computation := saved.Step.Computation
		if computation.Unstable || !wanted(computation) {
			continue
		}
		result := cache.Result{
			Seconds:     computation.Seconds,
			Reads:       f.importReadsFrom(saved.Version, computation.Reads.Set),
			SharedReads: f.importReadsFrom(saved.Version, computation.Reads.Shared),
		}
		if !result.Reads.Given() || !j.readsHold(&result) || j.importOutputs(saved, &result) != nil {
			continue
		}
		if computation.Accepted == nil {
			_ = f.cache.Add(recipe, &result) // or else the version supplies it again
		}
		return &Outcome{Result: result, Cached: true, Accepted: computation.Accepted}
	}
	return nil
}

// lookupInAcceptances returns a result that the user has accepted for the job's recipe, or nil.
func (j *Job) lookupInAcceptances() *Outcome {
	for _, acceptance := range j.acceptances() {
		if outcome := j.supplyAccepted(acceptance); outcome != nil {
			return outcome
		}
	}
	return nil
}

// importReads puts a set of reads into the store. The Ref is not Given if the file is not what it should be.
func (f *finder) importReads(path string, hash digest.Hash) store.Ref {
	if hash.IsZero() {
		return store.Ref{}
	}
	if known, found := f.imported.Load(hash); found && f.cache.Store.Has(known.(store.Ref)) {
		return known.(store.Ref)
	}
	ref, err := f.cache.Store.PutCopy(path)
	if err != nil || ref.Hash != hash {
		return store.Ref{}
	}
	f.imported.Store(hash, ref)
	return ref
}

// importReadsFrom is importReads for a set that a version holds.
func (f *finder) importReadsFrom(version results.Version, hash digest.Hash) store.Ref {
	return f.importReads(version.Path(results.ReadsFile(hash)), hash)
}

// importOutputs fills in a result from a version's step, and puts the files that the job wants into the store.
func (j *Job) importOutputs(saved results.Saved, result *cache.Result) error {
	computation := saved.Step.Computation
	result.Seconds = computation.Seconds
	result.Ended = computation.Ended
	result.Notes = computation.Notes
	result.Resumed = computation.Resumed
	result.Outputs = nil
	for _, declared := range j.step.planned.Outputs {
		stored := cache.Output{Name: declared.Path, IsTree: true}
		i := slices.IndexFunc(computation.Outputs, func(o results.Output) bool { return o.Path == declared.Path })
		switch {
		case i >= 0:
			var err error
			if stored.Ref, err = j.finder().importFile(saved, &computation.Outputs[i], j.Damaged); err != nil {
				return err
			}
		case !declared.Optional || !slices.Contains(computation.Missing, declared.Path):
			return fmt.Errorf("%s does not have %s", saved.Version.Name(), declared.Path)
		}
		result.Outputs = append(result.Outputs, stored)
	}
	for _, file := range saved.Step.Files {
		if file.Output == "" {
			// A result is worth having without its log.
			result.Log, _ = j.finder().importBlob(saved.Version, &file, j.Damaged)
		}
	}
	return nil
}

// importFile puts one saved output into the store, and checks that this gives the very value that the command wrote.
func (f *finder) importFile(saved results.Saved, output *results.Output, anew bool) (store.Ref, error) {
	files := saved.Step.FilesOf(output.Name)
	if files == nil {
		return store.Ref{}, fmt.Errorf("%s did not save %s", saved.Version.Name(), output.Name)
	}
	isFolder := files[0].Depth > 0 || files[0].EmptyFolder
	tree := &store.Tree{Name: output.Path, Folder: isFolder}
	for _, file := range files {
		entry := store.TreeEntry{
			Path:        file.Within(),
			Executable:  file.Executable,
			Link:        file.Link,
			EmptyFolder: file.EmptyFolder,
		}
		if file.Regular() {
			var err error
			if entry.Content, err = f.importBlob(saved.Version, &file, anew); err != nil {
				return store.Ref{}, err
			}
		}
		if !isFolder || entry.Path != "" { // a folder with nothing in it is listed itself
			tree.Entries = append(tree.Entries, entry)
		}
	}
	ref, err := f.cache.Store.PutTree(tree)
	if err == nil && typedHash(ref.Hash, stages.FileType) != output.Hash {
		const message = "the files of %s in %s are not those that the command wrote"
		err = fmt.Errorf(message, output.Name, saved.Version.Name())
	}
	return ref, err
}

// importBlob copies a version's file into the store, unless that has it and it need not be taken anew.
func (f *finder) importBlob(version results.Version, file *results.File, anew bool) (store.Ref, error) {
	known := store.Ref{Hash: file.Hash, Size: file.Size}
	if !anew && !known.IsInline() && f.cache.Store.Has(known) {
		f.cache.Protect(known.Hash)
		return known, nil
	}
	if !filepath.IsLocal(file.Path) {
		return store.Ref{}, fmt.Errorf("%s lists %s, which is not in it", version.Name(), file.Path)
	}
	ref, err := f.cache.Store.PutCopy(version.Path(file.Path))
	if err == nil && ref.Hash != file.Hash {
		return store.Ref{}, fmt.Errorf("%s was changed", version.Path(file.Path))
	}
	return ref, err
}
