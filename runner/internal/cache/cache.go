// Package cache remembers what each recipe gave, and gives commands a place to work.
//
//	entries/ab/RECIPE  the results of a recipe, which refer to the store
//	values/ab/HASH     the store's blobs
//	memos/ab/KEY       what only saves a moment, such as the hashes of unchanged files
//	locks/RECIPE       held while a process computes that recipe
//	work/RECIPE/       a command's workspace, which stays if it fails
//	runs/ID/           one process's lease: its lock, the hashes that it uses, and its scratch files
//	submitted/ID/      work that was sent to a cluster, until it is collected
//
// Files appear by rename and are checked when they are read, so a damaged or missing one only costs the time to make
// it again. Locks keep two processes from doing the same work, and no result depends on them.
package cache

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/xp/xp/runner/internal/atomicfile"
	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/store"
)

// The cache's folders.
const (
	entriesDir     = "entries"
	memosDir       = "memos"
	locksDir       = "locks"
	workDir        = "work"
	leasesDir      = "runs"
	submissionsDir = "submitted"
)

// Cache is one process's handle on a cache folder. It writes nothing until it has something to keep.
type Cache struct {
	Dir    string
	Store  *store.Store
	lease  lease
	spares spares
}

// Open returns the cache in dir or, if that is empty, in XP_CACHE or the user's cache folder.
func Open(dir string) (*Cache, error) {
	if dir == "" {
		dir = os.Getenv("XP_CACHE")
	}
	if dir == "" {
		user, err := os.UserCacheDir()
		if err != nil {
			return nil, fmt.Errorf("there is no place for the cache (%w); set XP_CACHE", err)
		}
		dir = filepath.Join(user, "xp", "cache")
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	c := &Cache{Dir: dir}
	c.Store = store.New(dir, c)
	return c, nil
}

// Memo returns what PutMemo was given for key, or nil.
func (c *Cache) Memo(key digest.Hash) []byte { return c.use(memosDir, key) }

// PutMemo remembers data if it can. Nothing may depend on that.
func (c *Cache) PutMemo(key digest.Hash, data []byte) { _ = c.write(memosDir, key, data) }

// Refresh makes a network file system forget which files it has found missing: opening a folder revalidates it.
func (c *Cache) Refresh() {
	folders := []string{filepath.Join(c.Dir, entriesDir), filepath.Join(c.Dir, memosDir), c.Store.Folder()}
	for _, folder := range folders {
		shards, _ := os.ReadDir(folder)
		for _, shard := range shards {
			if opened, err := os.Open(filepath.Join(folder, shard.Name())); err == nil {
				opened.Close()
			}
		}
	}
}

func (c *Cache) path(kind string, key digest.Hash) string {
	// Each step asks for one, so it takes a single allocation. filepath.Join would also clean it.
	var name [2 * len(key)]byte
	hex.Encode(name[:], key[:])
	const slash = string(filepath.Separator)
	return c.Dir + slash + kind + slash + string(name[:2]) + slash + string(name[:])
}

// layout is in every checksum, so a file that another release wrote in another layout is never decoded.
const layout = "xp cache 8"

// checksumBytes is the length of a checksum.
const checksumBytes = 8

// checksum finds damage, and covers the key too, so that a file under another's name is refused. It names nothing,
// so it need not be a [digest.Hash], which takes as long to compute as the file does to read.
func checksum(key digest.Hash, body []byte) uint64 {
	var sum xxhash.Digest
	sum.Reset()
	sum.WriteString(layout)
	sum.Write(key[:])
	sum.Write(body)
	return sum.Sum64()
}

// write keeps body under key, followed by its checksum.
func (c *Cache) write(kind string, key digest.Hash, body []byte) error {
	scratch, err := c.Scratch()
	if err != nil {
		return err
	}
	c.Protect(key)
	data := binary.LittleEndian.AppendUint64(body, checksum(key, body))
	err = atomicfile.WriteBytes(c.path(kind, key), data, atomicfile.Options{TempIn: scratch})
	if err != nil {
		return store.WriteError(c.Dir, err)
	}
	return nil
}

// use returns what write kept under key, or nil if that is missing or damaged. It is safe from gc until Close.
func (c *Cache) use(kind string, key digest.Hash) []byte {
	body, used := c.read(kind, key)
	if body == nil {
		return nil
	}
	c.protectAtNextWrite(key)
	// The file's time says when it was last used, to the hour, which is all that gc needs.
	if now := time.Now(); now.Sub(used) > time.Hour {
		_ = os.Chtimes(c.path(kind, key), now, now) // a cache that cannot be written still serves
	}
	return body
}

// read also returns when the file was last used.
func (c *Cache) read(kind string, key digest.Hash) (body []byte, used time.Time) {
	file, err := digest.OpenSmall(c.path(kind, key))
	if err != nil {
		return nil, used
	}
	defer file.Close()
	size, used, err := file.Stat()
	if err != nil {
		return nil, used
	}
	data, err := file.Read(make([]byte, size))
	end := len(data) - checksumBytes
	if err != nil || end < 0 || binary.LittleEndian.Uint64(data[end:]) != checksum(key, data[:end]) {
		return nil, used
	}
	return data[:end], used
}
