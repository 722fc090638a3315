package engine

import (
	"bytes"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/store"
	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
)

// putFile stores a file or folder as a tree.
func putFile(s *store.Store, file *stages.File, ownFolders []string) (store.Ref, error) {
	tree := &store.Tree{Name: file.Name, Folder: file.Folder, Entries: make([]store.TreeEntry, len(file.Entries))}
	for i, entry := range file.Entries {
		stored := store.TreeEntry{
			Path:        entry.Path,
			Executable:  entry.Executable,
			Link:        entry.Link,
			EmptyFolder: entry.EmptyFolder,
		}
		location, onDisk := entry.Content.(driver.OnDisk)
		var err error
		switch {
		case !entry.Regular(): // a link or an empty folder has no content
		case onDisk && entry.Size > store.InlineLimit && liesBelow(string(location), ownFolders):
			stored.Content, err = s.Adopt(string(location))
		case onDisk:
			stored.Content, err = s.PutCopy(string(location))
		default:
			stored.Content, err = s.Put(entry.CopyTo)
		}
		if err != nil {
			return store.Ref{}, err
		}
		tree.Entries[i] = stored
	}
	return s.PutTree(tree)
}

// liesBelow reports whether a file is really in one of the folders. A link there may lead to the user's own data.
func liesBelow(location string, folders []string) bool {
	real, err := filepath.EvalSymlinks(location)
	if err != nil {
		return false
	}
	return slices.ContainsFunc(folders, func(folder string) bool {
		folder, err := filepath.EvalSymlinks(folder)
		return err == nil && strings.HasPrefix(real, folder+string(filepath.Separator))
	})
}

// openFile returns a stored file or folder, whose content stays in the store.
func (v *values) openFile(source *output) (*stages.File, error) {
	tree, err := v.cache.Store.ReadTree(source.ref)
	if err != nil {
		return nil, v.noteDamage(source, err)
	}
	file := &stages.File{Name: tree.Name, Folder: tree.Folder, Origin: source.key.String()}
	file.Entries = make([]stages.FileEntry, len(tree.Entries))
	for i, entry := range tree.Entries {
		file.Entries[i] = stages.FileEntry{
			Path:        entry.Path,
			Size:        entry.Content.Size,
			Executable:  entry.Executable,
			Link:        entry.Link,
			EmptyFolder: entry.EmptyFolder,
			Content:     v.contentOf(source, entry.Content),
		}
	}
	return file, nil
}

func (v *values) contentOf(source *output, ref store.Ref) stages.Content {
	if ref.IsInline() {
		// A copy, or each of a sweep's many small files would keep its point's whole record in memory.
		return inlineContent(bytes.Clone(ref.Inline))
	}
	return &blobContent{values: v, source: source, ref: ref}
}

// inlineContent is a small file's content.
type inlineContent []byte

func (c inlineContent) Open() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(c)), nil }

// blobContent is a file's content in the store.
type blobContent struct {
	values *values
	source *output
	ref    store.Ref
}

func (c *blobContent) Open() (io.ReadCloser, error) {
	reader, err := c.values.cache.Store.Open(c.ref)
	return reader, c.values.noteDamage(c.source, err)
}
