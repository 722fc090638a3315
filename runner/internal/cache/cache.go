// Package cache keeps stages' outputs in plain files, keyed by content.
//
//	entries/ab/KEY    what one run of a stage gave; small values are inside it
//	values/ab/HASH    a larger value
//	locks/KEY         held while a process computes KEY
//	submitted/ID/     work that was sent to a cluster, with the keys that it uses, until it is collected
//	runs/ID/          one process's lease: its lock, the keys that it uses, and its scratch files
//
// Files appear by rename and are checked when read, so nothing needs fsync, and a damaged or missing file only costs
// the time to compute it again. Locks save slow work and no more: every operation is right without them.
package cache

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Cache is one process's handle on a cache folder. It writes nothing until it has something to keep.
type Cache struct {
	Dir   string
	lease lease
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
	return &Cache{Dir: dir}, err
}

func (c *Cache) path(kind string, hash Hash) string {
	name := hash.String()
	return filepath.Join(c.Dir, kind, name[:2], name)
}

// Get returns the entry for key, or nil if there is no sound one. The entry is safe from gc until Close.
func (c *Cache) Get(key Hash) *Entry {
	path := c.path("entries", key)
	entry, used := readEntry(path, key)
	if entry == nil {
		return nil
	}
	c.lease.add(key)
	// An entry's time says when it was last used, to the hour, which is all that gc needs.
	if now := time.Now(); now.Sub(used) > time.Hour {
		_ = os.Chtimes(path, now, now) // a cache that cannot be written still serves
	}
	return entry
}

func readEntry(path string, key Hash) (entry *Entry, used time.Time) {
	data, info, err := readFile(path)
	if err != nil {
		return nil, used
	}
	return decodeEntry(key, data), info.ModTime()
}

// readFile is os.ReadFile that also returns what it learns from stat.
func readFile(path string) ([]byte, fs.FileInfo, error) {
	file, err := OpenFile(path, os.O_RDONLY, 0)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, nil, err
	}
	data := make([]byte, info.Size())
	_, err = io.ReadFull(file, data)
	return data, info, err
}

// Put stores the entry for key.
func (c *Cache) Put(key Hash, entry *Entry) error {
	file, err := c.createTemp()
	if err != nil {
		return err
	}
	c.lease.add(key)
	_, err = file.Write(entry.encode(key))
	return c.publish(file, c.path("entries", key), err)
}

// Refresh makes a network file system forget which entries it has found missing: opening a folder revalidates it.
func (c *Cache) Refresh() {
	for _, kind := range []string{"entries", "values"} {
		shards, _ := os.ReadDir(filepath.Join(c.Dir, kind))
		for _, shard := range shards {
			if folder, err := os.Open(filepath.Join(c.Dir, kind, shard.Name())); err == nil {
				folder.Close()
			}
		}
	}
}

// Drop removes the entry for key, as far as it can.
func (c *Cache) Drop(key Hash) { os.Remove(c.path("entries", key)) }

// publish closes a temporary file and gives it its name, or removes it if writing failed.
func (c *Cache) publish(file *os.File, path string, writeErr error) error {
	err := errors.Join(writeErr, file.Close())
	if err == nil {
		err = inFolder(path, func() error { return os.Rename(file.Name(), path) })
	}
	if errors.Is(err, fs.ErrExist) && os.RemoveAll(path) == nil { // a folder is in the way
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		os.Remove(file.Name())
		return c.lostOrUnwritable(err)
	}
	return nil
}

// ErrUnwritable means that nothing more can be stored, as when the disk is full.
var ErrUnwritable = errors.New("cannot write to the cache")

func (c *Cache) unwritable(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	} else if failed, ok := errors.AsType[*os.LinkError](err); ok {
		err = failed.Err
	}
	return fmt.Errorf("%w in %s: %w", ErrUnwritable, c.Dir, err)
}

// lostOrUnwritable is unwritable for a folder that was there a moment ago, and may have been deleted with the cache.
func (c *Cache) lostOrUnwritable(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return ErrDamaged
	}
	return c.unwritable(err)
}

// inFolder calls create, and if path's folder is missing, makes it and calls again.
func inFolder(path string, create func() error) error {
	err := create()
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(filepath.Dir(path), 0o777); err == nil {
			err = create()
		}
	}
	return err
}

// Lock keeps other processes from computing key until unlock is called. If one of them holds it, Lock calls
// onWait and waits. Where the file system has no locks, it goes on without.
func (c *Cache) Lock(ctx context.Context, key Hash, onWait func()) (unlock func(), err error) {
	lock := flock.New(filepath.Join(c.Dir, "locks", key.String()), flock.SetPermissions(0o666))
	var held bool
	err = inFolder(lock.Path(), func() (err error) {
		held, err = lock.TryLock()
		return err
	})
	if err == nil && !held {
		onWait()
		_, _ = lock.TryLockContext(ctx, 10*time.Millisecond)
	}
	return func() {
		if lock.Locked() {
			os.Remove(lock.Path())
		}
		lock.Close()
	}, ctx.Err()
}
