package store

import "github.com/xp/xp/runner/internal/wire"

// Tree lists a file, or a folder's files, links and empty folders. Names are any bytes.
//
// The hash of its encoding is in the keys of commands and in results folders. A change to that encoding would make
// every command that reads another's output run again.
type Tree struct {
	Name    string
	Folder  bool
	Entries []TreeEntry
}

// TreeEntry is one regular file, link or empty folder.
type TreeEntry struct {
	Path        string // within the folder, with forward slashes
	Content     Ref    // of a regular file
	Executable  bool
	Link        string
	EmptyFolder bool
}

func codeTree(c *wire.Coder, tree *Tree) {
	wire.Text(c, &tree.Name)
	c.Bool(&tree.Folder)
	wire.List(c, &tree.Entries, func(c *wire.Coder, entry *TreeEntry) {
		wire.Text(c, &entry.Path)
		CodeRef(c, &entry.Content)
		c.Bool(&entry.Executable)
		wire.Text(c, &entry.Link)
		c.Bool(&entry.EmptyFolder)
	})
}

// PutTree stores a tree whose files have been stored.
func (s *Store) PutTree(tree *Tree) (Ref, error) {
	c := wire.Encoder(nil)
	codeTree(c, tree)
	return s.PutBytes(c.Data())
}

// ReadTree returns the tree that ref names.
func (s *Store) ReadTree(ref Ref) (*Tree, error) {
	data, err := s.Read(ref)
	if err != nil {
		return nil, err
	}
	tree := new(Tree)
	codeTree(wire.Decoder(data), tree)
	return tree, nil
}
