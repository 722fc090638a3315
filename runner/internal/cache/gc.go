package cache

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"
)

// Limits says what a cache may keep.
type Limits struct {
	Age    time.Duration // since an entry was last used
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
}

const (
	// abandoned is how long a submission may lie untouched and uncollected before it stops protecting its entries.
	abandoned = 30 * 24 * time.Hour
	// starting is the most that a process may take between making its lease's folder and locking it.
	starting = time.Minute
)

// item is a file in entries or values.
type item struct {
	hash Hash
	size int64
	used time.Time
}

// Trim removes the entries that were used longest ago until the limits hold, then the values that no entry
// refers to, and what killed processes left behind. It spares all that running and submitted work uses,
// and touches nothing in the folder that xp did not put there.
func (c *Cache) Trim(limits Limits) (Trimmed, error) {
	// Listing comes first: whatever is stored after it is safe, and whatever was in use before it is in a lease.
	entries, values := c.list("entries"), c.list("values")
	inUse, busySince := c.leases(limits.DryRun)
	sizes := make(map[Hash]int64, len(values))
	for _, value := range values {
		sizes[value.hash] = value.size
	}
	slices.SortFunc(entries, func(a, b item) int {
		if inUse[a.hash] != inUse[b.hash] {
			return map[bool]int{true: -1, false: 1}[inUse[a.hash]]
		}
		return b.used.Compare(a.used)
	})
	refers := make([][]Hash, len(entries))
	sound := make([]bool, len(entries))
	_ = eachFile(len(entries), func(i int) error { // it has no errors
		refers[i], sound[i] = c.valuesOf(entries[i].hash, sizes)
		return nil
	})

	var t Trimmed
	var doomed []string
	needed, full := map[Hash]bool{}, false
	for i, entry := range entries {
		size := entry.size
		for _, hash := range refers[i] {
			if !needed[hash] {
				size += sizes[hash]
			}
		}
		full = full || limits.Size >= 0 && t.KeptBytes+size > limits.Size
		if !inUse[entry.hash] && (full || !sound[i] || time.Since(entry.used) > limits.Age) {
			t.Removed, t.RemovedBytes, doomed = t.Removed+1, t.RemovedBytes+entry.size, append(doomed, c.path("entries", entry.hash))
			continue
		}
		if t.Kept, t.KeptBytes = t.Kept+1, t.KeptBytes+size; inUse[entry.hash] {
			t.InUse++
		}
		for _, hash := range refers[i] {
			needed[hash] = true
		}
	}
	for _, value := range values {
		// A running stage's value is stored before its entry, and a failed one's log has none.
		if !needed[value.hash] && value.used.Before(busySince) {
			t.RemovedBytes, doomed = t.RemovedBytes+value.size, append(doomed, c.path("values", value.hash))
		}
	}
	if limits.DryRun {
		return t, nil
	}
	c.removeLocks()
	return t, eachFile(len(doomed), func(i int) error {
		if err := os.Remove(doomed[i]); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return c.unwritable(err)
		}
		return nil
	})
}

// valuesOf returns the values that an entry refers to, and whether it and all of them are there.
func (c *Cache) valuesOf(key Hash, sizes map[Hash]int64) (hashes []Hash, sound bool) {
	entry, _ := readEntry(c.path("entries", key), key)
	if entry == nil {
		return nil, false
	}
	all, sound := entry.Outputs, true
	if entry.Log != nil {
		all = append(all, *entry.Log)
	}
	for _, stored := range all {
		if !stored.Small() {
			hashes, sound = append(hashes, stored.Hash), sound && sizes[stored.Hash] == stored.Size
		}
	}
	return hashes, sound
}

func (c *Cache) list(kind string) []item {
	shards, _ := fs.Glob(os.DirFS(filepath.Join(c.Dir, kind)), "[0-9a-f][0-9a-f]")
	found := make([][]item, len(shards))
	_ = eachFile(len(shards), func(i int) error { // what cannot be listed stays
		files, _ := os.ReadDir(filepath.Join(c.Dir, kind, shards[i]))
		for _, file := range files {
			var hash Hash
			if info, err := file.Info(); err == nil && hash.UnmarshalText([]byte(file.Name())) == nil {
				found[i] = append(found[i], item{hash, info.Size(), info.ModTime()})
			}
		}
		return nil
	})
	return slices.Concat(found...)
}

// leases returns the keys that live processes and submissions use, and when the first of them began. It removes the dead ones.
func (c *Cache) leases(dryRun bool) (inUse map[Hash]bool, since time.Time) {
	inUse, since = map[Hash]bool{}, time.Now().Add(time.Hour)
	for kind, alive := range map[string]func(folder string, age time.Duration) bool{
		"runs":         func(folder string, age time.Duration) bool { return c.joined(folder) || isRunning(folder, age) },
		submissionsDir: func(_ string, age time.Duration) bool { return age < abandoned },
	} {
		folders, _ := os.ReadDir(filepath.Join(c.Dir, kind))
		for _, entry := range folders {
			folder := filepath.Join(c.Dir, kind, entry.Name())
			info, err := entry.Info()
			if err != nil || !ownName.MatchString(entry.Name()) {
				continue
			}
			if !alive(folder, time.Since(info.ModTime())) {
				if !dryRun {
					os.RemoveAll(folder)
				}
				continue
			}
			if lock, err := os.Stat(filepath.Join(folder, leaseLock)); err == nil && lock.ModTime().Before(since) {
				since = lock.ModTime()
			}
			lists, _ := fs.Glob(os.DirFS(folder), leaseKeys+"*")
			for _, list := range lists {
				keys, _ := os.ReadFile(filepath.Join(folder, list))
				for ; len(keys) >= len(Hash{}); keys = keys[len(Hash{}):] {
					inUse[Hash(keys)] = true
				}
			}
		}
	}
	return inUse, since
}

// joined reports whether a lease is part of a submission. Not every file system shows the locks of a cluster's nodes.
func (c *Cache) joined(lease string) bool {
	lists, _ := fs.Glob(os.DirFS(filepath.Join(c.Dir, submissionsDir)), "*/"+leaseKeys+"-"+filepath.Base(lease))
	return len(lists) > 0
}

func isRunning(folder string, age time.Duration) bool {
	if _, err := os.Stat(filepath.Join(folder, leaseKeys)); err != nil {
		return age < starting
	}
	lock := flock.New(filepath.Join(folder, leaseLock))
	defer lock.Close()
	free, err := lock.TryLock()
	if err != nil {
		return age < abandoned
	}
	return !free
}

// removeLocks removes the lock files that killed processes left.
func (c *Cache) removeLocks() {
	files, _ := os.ReadDir(filepath.Join(c.Dir, "locks"))
	for _, file := range files {
		if new(Hash).UnmarshalText([]byte(file.Name())) != nil {
			continue
		}
		lock := flock.New(filepath.Join(c.Dir, "locks", file.Name()))
		if free, _ := lock.TryLock(); free {
			os.Remove(lock.Path())
		}
		lock.Close()
	}
}
