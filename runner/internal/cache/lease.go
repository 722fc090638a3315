package cache

import (
	"crypto/rand"
	"encoding/base32"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/machine"
	"github.com/xp/xp/runner/internal/store"
	"github.com/xp/xp/stages/driver"
)

// The files of a lease's folder.
const (
	leaseLock   = "lock"
	leaseLocked = "locked" // made only if the owner could take the lock
	leaseHashes = "hashes" // 32 bytes for each entry and blob in use
)

const (
	// heartbeat is how often a process touches its lease, for those who cannot see its lock.
	heartbeat = 30 * time.Second
	// leaseTimeout is how long a lease may go untouched before it counts as dead. It allows for clocks that differ.
	leaseTimeout = 5 * time.Minute
)

// ownName matches the folders of leases and submissions, so that gc removes nothing that xp did not put there.
var ownName = driver.LazyRegexp(`^[A-Z2-7]{26,}$`)

// thisMachine begins the names of the leases that are taken out here.
var thisMachine = sync.OnceValue(func() string {
	name, _ := os.Hostname() // machines without one are told apart by their locks alone
	hash := digest.Sum([]byte(name))
	return base32.StdEncoding.EncodeToString(hash[:5])
})

// lease tells others what this process is using. Its folder is made at the first write, so a run that only reads
// leaves no trace.
type lease struct {
	mu      sync.Mutex
	folder  string // empty until then
	lock    *flock.Flock
	hashes  *os.File
	pending []byte // hashes that are not in that file yet
	stop    chan struct{}
}

// Protect keeps an entry or a blob from gc until Close.
func (c *Cache) Protect(hash digest.Hash) {
	l := &c.lease
	l.mu.Lock()
	defer l.mu.Unlock()
	l.pending = append(l.pending, hash[:]...)
	l.writePending()
}

// protectAtNextWrite is Protect with one write for many hashes: each reaches the lease's file by the next call of
// Protect or Scratch. A run calls Scratch before it computes anything, and every second when it posts its progress.
func (c *Cache) protectAtNextWrite(hash digest.Hash) {
	l := &c.lease
	l.mu.Lock()
	defer l.mu.Unlock()
	l.pending = append(l.pending, hash[:]...)
	if len(l.pending) >= mostPending {
		l.writePending()
	}
}

// mostPending is how many bytes of hashes wait for a write, once there is a file to write them to.
const mostPending = 64 << 10

func (l *lease) writePending() {
	if l.folder != "" && len(l.pending) > 0 {
		_, _ = l.hashes.Write(l.pending) // at worst gc takes them, and they are computed again
		l.pending = l.pending[:0]
	}
}

// Scratch returns a folder on the cache's file system that is this process's own until Close, or until it is Lost.
func (c *Cache) Scratch() (string, error) {
	l := &c.lease
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.folder != "" && !Lost(l.folder) {
		l.writePending()
		return l.folder, nil
	}
	_ = l.end() // a lease that is lost has nothing left to remove
	c.clearDeadLeases()
	if err := l.begin(filepath.Join(c.Dir, leasesDir, thisMachine()+rand.Text())); err != nil {
		return "", store.WriteError(c.Dir, err)
	}
	return l.folder, nil
}

// Lost reports whether a folder that Scratch returned has been deleted since, and with it what was put there.
func Lost(scratch string) bool {
	_, err := os.Stat(filepath.Join(scratch, leaseHashes))
	return errors.Is(err, fs.ErrNotExist)
}

// Close ends the lease, and removes its scratch files.
func (c *Cache) Close() error {
	c.spares.removeAll()
	l := &c.lease
	l.mu.Lock()
	defer l.mu.Unlock()
	l.pending = nil
	return l.end()
}

func (l *lease) begin(folder string) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	lock := machine.NewLock(filepath.Join(folder, leaseLock))
	if held, _ := lock.TryLock(); held {
		_ = os.WriteFile(filepath.Join(folder, leaseLocked), nil, 0o666) // without it, others go by the heartbeat
	}
	hashes, err := os.Create(filepath.Join(folder, leaseHashes))
	if err == nil {
		_, err = hashes.Write(l.pending)
	}
	if err != nil {
		hashes.Close()
		lock.Close()
		os.RemoveAll(folder)
		return err
	}
	l.folder = folder
	l.lock = lock
	l.hashes = hashes
	l.pending = nil
	l.stop = make(chan struct{})
	go keepTouching(folder, l.stop)
	return nil
}

func keepTouching(folder string, stop <-chan struct{}) {
	ticker := time.NewTicker(heartbeat)
	defer ticker.Stop()
	for {
		select {
		case now := <-ticker.C:
			_ = os.Chtimes(folder, now, now) // if the folder has gone, the next write finds out
		case <-stop:
			return
		}
	}
}

func (l *lease) end() error {
	folder := l.folder
	if folder == "" {
		return nil
	}
	l.folder = ""
	close(l.stop)
	return errors.Join(l.hashes.Close(), l.lock.Close(), driver.RemoveAll(folder))
}

// leaseAlive reports whether the process that took out a lease may still be running.
//
// A lock that is held proves that it is. A free lock proves the opposite only if its owner could take it, and was on
// this machine, since not every file system shows the locks of others. Otherwise the heartbeat decides.
func (c *Cache) leaseAlive(name string) bool {
	folder := filepath.Join(c.Dir, leasesDir, name)
	info, err := os.Stat(folder)
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist)
	}
	if _, err := os.Stat(filepath.Join(folder, leaseLocked)); err == nil {
		lock := machine.NewLock(filepath.Join(folder, leaseLock))
		free, err := lock.TryLock()
		lock.Close()
		if err == nil && !free {
			return true
		}
		if err == nil && strings.HasPrefix(name, thisMachine()) {
			return false
		}
	}
	return time.Since(info.ModTime()) < leaseTimeout
}

// ownFolders returns the names of the leases, or of the submissions.
func (c *Cache) ownFolders(kind string) (names []string) {
	entries, _ := os.ReadDir(filepath.Join(c.Dir, kind))
	for _, entry := range entries {
		if ownName().MatchString(entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	return names
}

// LiveLeases returns the scratch folders of the processes that are using the cache.
func (c *Cache) LiveLeases() (folders []string) {
	for _, name := range c.ownFolders(leasesDir) {
		if c.leaseAlive(name) {
			folders = append(folders, filepath.Join(c.Dir, leasesDir, name))
		}
	}
	return folders
}

// clearDeadLeases removes what killed processes left on this machine. Their workspaces stay.
func (c *Cache) clearDeadLeases() {
	for _, name := range c.ownFolders(leasesDir) {
		if strings.HasPrefix(name, thisMachine()) && !c.leaseAlive(name) {
			_ = driver.RemoveAll(filepath.Join(c.Dir, leasesDir, name)) // gc tries again
			removeTempFolders(name)
			c.removeFreeLocks()
		}
	}
}

// tempOwner returns what the names of a lease's temporary folders have in common. They are outside the cache.
func tempOwner(lease string) string {
	const letters = 6
	return lease[max(0, len(lease)-letters):]
}

// removeTempFolders removes those that the commands of a dead lease have left on this machine.
func removeTempFolders(lease string) {
	names, _ := fs.Glob(os.DirFS(os.TempDir()), driver.TempPrefix(tempOwner(lease))+"????????")
	for _, name := range names {
		_ = driver.RemoveAll(filepath.Join(os.TempDir(), name)) // a leftover is no reason to stop
	}
}
