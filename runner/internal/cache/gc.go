package cache

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/store"
	"github.com/xp/xp/stages/driver"
)

// Limits says what a cache may keep.
type Limits struct {
	Age    time.Duration // since something was last used
	Size   int64         // in bytes; negative for no limit
	DryRun bool
}

// Trimmed is what Trim removed and left.
type Trimmed struct {
	Removed      int   `json:"removed"` // entries
	RemovedBytes int64 `json:"removed_bytes"`
	Kept         int   `json:"kept"`
	KeptBytes    int64 `json:"kept_bytes"`
	InUse        int   `json:"in_use"` // of those kept: by running or submitted work

	RemovedFolders []WorkFolder `json:"removed_folders"`
	KeptFolders    []WorkFolder `json:"kept_folders"`
}

// WorkFolder is a workspace, as gc reports it.
type WorkFolder struct {
	Path       string `json:"path"`
	Spec       string `json:"spec"`
	Stage      string `json:"stage"`
	Point      string `json:"point,omitempty"`
	Bytes      int64  `json:"bytes"`
	Checkpoint bool   `json:"checkpoint"`
}

// abandoned is how long a submission may lie untouched and uncollected before it stops protecting its entries.
const abandoned = 30 * 24 * time.Hour

// item is something that gc may keep or remove: an entry, a memo, a blob or a workspace.
type item struct {
	path string
	hash digest.Hash
	size int64
	used time.Time

	spared    bool          // it stays, whatever the limits say
	broken    bool          // it is of no use, so it goes unless it is spared
	blobs     []digest.Hash // that an entry refers to
	isEntry   bool
	workspace *WorkFolder
}

// trimmer is one collection.
type trimmer struct {
	Trimmed
	limits    Limits
	blobSizes map[digest.Hash]int64
	needed    map[digest.Hash]bool // blobs that stay
	full      bool                 // the size limit has been reached, so all that is older goes
	toRemove  []string             // paths
}

// Trim removes what was used longest ago until the limits hold, then the blobs that nothing refers to, and what killed
// processes left behind. It spares all that running and submitted work uses, and a checkpoint until it is too old.
// It touches nothing in the folder that xp did not put there.
func (c *Cache) Trim(limits Limits) (Trimmed, error) {
	// Listing comes first: whatever is stored after it is safe, and whatever was in use before it is in a lease.
	entries := listByHash(filepath.Join(c.Dir, entriesDir))
	memos := listByHash(filepath.Join(c.Dir, memosDir))
	blobs := listByHash(c.Store.Folder())
	inUse, dead := c.readLeases()

	t := &trimmer{
		Trimmed:   Trimmed{RemovedFolders: []WorkFolder{}, KeptFolders: []WorkFolder{}}, // lists in JSON, not null
		limits:    limits,
		blobSizes: map[digest.Hash]int64{},
		needed:    map[digest.Hash]bool{},
		toRemove:  dead,
	}
	for _, blob := range blobs {
		t.blobSizes[blob.hash] = blob.size
	}
	_ = inParallel(len(entries), func(i int) error { // it has no errors
		c.examineEntry(entries[i], t.blobSizes)
		return nil
	})
	items := slices.Concat(entries, memos)
	for _, each := range items {
		each.spared = inUse[each.hash]
	}
	items = append(items, c.listWorkspaces(limits.Age)...)
	slices.SortFunc(items, mostWantedFirst)
	for _, each := range items {
		t.decide(each)
	}
	for _, blob := range blobs {
		if !t.needed[blob.hash] && !inUse[blob.hash] {
			t.remove(blob)
		}
	}
	if limits.DryRun {
		return t.Trimmed, nil
	}
	c.clearDeadLeases()
	c.removeFreeLocks()
	return t.Trimmed, inParallel(len(t.toRemove), func(i int) error {
		if err := driver.RemoveAll(t.toRemove[i]); err != nil {
			return store.WriteError(c.Dir, err)
		}
		return nil
	})
}

func mostWantedFirst(a, b *item) int {
	switch {
	case a.spared == b.spared:
		return b.used.Compare(a.used)
	case a.spared:
		return -1
	}
	return 1
}

// decide keeps or removes an item. Those before it are wanted more.
func (t *trimmer) decide(each *item) {
	size := each.size
	for _, hash := range each.blobs {
		if !t.needed[hash] {
			size += t.blobSizes[hash]
		}
	}
	if t.limits.Size >= 0 && t.KeptBytes+size > t.limits.Size && !each.broken {
		t.full = true
	}
	tooOld := time.Since(each.used) > t.limits.Age
	if !each.spared && (t.full || tooOld || each.broken) {
		t.remove(each)
		return
	}
	t.KeptBytes += size
	for _, hash := range each.blobs {
		t.needed[hash] = true
	}
	if each.workspace != nil {
		t.KeptFolders = append(t.KeptFolders, *each.workspace)
	}
	if each.isEntry {
		t.Kept++
	}
	if each.isEntry && each.spared {
		t.InUse++
	}
}

func (t *trimmer) remove(each *item) {
	t.toRemove = append(t.toRemove, each.path)
	t.RemovedBytes += each.size
	if each.workspace != nil {
		t.RemovedFolders = append(t.RemovedFolders, *each.workspace)
	}
	if each.isEntry {
		t.Removed++
	}
}

// examineEntry notes the blobs that an entry refers to. It is broken if none of its results has all of them.
func (c *Cache) examineEntry(entry *item, sizes map[digest.Hash]int64) {
	entry.isEntry = true
	entry.broken = true
	data, _ := c.read(entriesDir, entry.hash)
	for _, result := range decodeResults(data) {
		whole := true
		for _, ref := range c.allRefs(&result) {
			if !ref.IsInline() {
				entry.blobs = append(entry.blobs, ref.Hash)
				whole = whole && sizes[ref.Hash] == ref.Size
			}
		}
		if whole {
			entry.broken = false
		}
	}
}

// allRefs returns a result's blobs, with the files of its trees.
func (c *Cache) allRefs(result *Result) []store.Ref {
	refs := result.Refs()
	for _, output := range result.Outputs {
		if !output.IsTree || !output.Ref.Given() {
			continue
		}
		if tree, err := c.Store.ReadTree(output.Ref); err == nil {
			for _, entry := range tree.Entries {
				refs = append(refs, entry.Content)
			}
		}
	}
	return refs
}

// listByHash lists a folder whose files are named by hashes, in subfolders that are named by their first byte.
func listByHash(folder string) []*item {
	shards, _ := fs.Glob(os.DirFS(folder), "[0-9a-f][0-9a-f]")
	found := make([][]*item, len(shards))
	_ = inParallel(len(shards), func(i int) error { // what cannot be listed stays
		files, _ := os.ReadDir(filepath.Join(folder, shards[i]))
		for _, file := range files {
			each := &item{path: filepath.Join(folder, shards[i], file.Name())}
			info, err := file.Info()
			if err == nil && each.hash.UnmarshalText([]byte(file.Name())) == nil {
				each.size = info.Size()
				each.used = info.ModTime()
				found[i] = append(found[i], each)
			}
		}
		return nil
	})
	return slices.Concat(found...)
}

func (c *Cache) listWorkspaces(maxAge time.Duration) (items []*item) {
	for _, w := range c.Workspaces() {
		folder := &WorkFolder{
			Path: w.Dir, Spec: w.Spec, Stage: w.Stage, Point: w.Point,
			Bytes: sizeOfFolder(w.Dir), Checkpoint: w.HasCheckpoint(),
		}
		age := time.Since(w.Used)
		beingClaimed := w.Stage == "" && age < leaseTimeout // its owner has not yet said who it is
		spared := w.InUse() || beingClaimed || folder.Checkpoint && age <= maxAge
		items = append(items, &item{path: w.Dir, size: folder.Bytes, used: w.Used, spared: spared, workspace: folder})
	}
	return items
}

func sizeOfFolder(folder string) (size int64) {
	// What cannot be read counts as nothing.
	_ = filepath.WalkDir(folder, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return nil
		}
		if info, err := entry.Info(); err == nil {
			size += info.Size()
		}
		return nil
	})
	return size
}

// readLeases returns the hashes that live processes and submissions use, and the folders of the dead ones.
func (c *Cache) readLeases() (inUse map[digest.Hash]bool, dead []string) {
	inUse = map[digest.Hash]bool{}
	consider := func(folder string, alive bool) {
		if !alive {
			dead = append(dead, folder)
			return
		}
		lists, _ := fs.Glob(os.DirFS(folder), leaseHashes+"*")
		for _, list := range lists {
			data, _ := os.ReadFile(filepath.Join(folder, list))
			for hash := range slices.Chunk(data, len(digest.Hash{})) {
				if len(hash) == len(digest.Hash{}) {
					inUse[digest.Hash(hash)] = true
				}
			}
		}
	}
	for _, name := range c.ownFolders(leasesDir) {
		consider(filepath.Join(c.Dir, leasesDir, name), c.leaseAlive(name))
	}
	for _, folder := range c.Submissions() {
		info, err := os.Stat(folder)
		consider(folder, err == nil && time.Since(info.ModTime()) < abandoned)
	}
	return inUse, dead
}
