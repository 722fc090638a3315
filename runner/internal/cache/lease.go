package cache

import (
	"crypto/rand"
	"encoding/base32"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

// The files of a lease's folder.
const (
	leaseLock = "lock"
	leaseKeys = "keys" // 32 bytes for each entry in use
)

const submissionsDir = "submitted"

// ownName matches the folders of leases and submissions, which are all that gc may remove whole.
var ownName = regexp.MustCompile(`^[A-Z2-7]{26,}$`)

// Submission returns the folder for the submission with that identity, which need not exist.
func (c *Cache) Submission(id Hash) string {
	return filepath.Join(c.Dir, submissionsDir, base32.StdEncoding.EncodeToString(id[:20]))
}

// HasSubmissions reports whether any submission awaits collection.
func (c *Cache) HasSubmissions() bool {
	folders, _ := os.ReadDir(filepath.Join(c.Dir, submissionsDir))
	return len(folders) > 0
}

// Join makes this process part of a submission: all that it has used, and will use, is safe from gc for as long as that folder lasts.
func (c *Cache) Join(submission string) error {
	own, err := c.Scratch()
	if err != nil {
		return err
	}
	if lock, err := os.OpenFile(filepath.Join(submission, leaseLock), os.O_CREATE|os.O_EXCL, 0o666); err == nil {
		lock.Close() // its time says when the work began
	}
	l := &c.lease
	l.mu.Lock()
	defer l.mu.Unlock()
	used, err := os.ReadFile(filepath.Join(own, leaseKeys))
	if err != nil {
		return c.unwritable(err)
	}
	keys, err := os.Create(filepath.Join(submission, leaseKeys+"-"+filepath.Base(own)))
	if err != nil {
		return c.unwritable(err)
	}
	l.keys.Close()
	l.keys = keys
	if _, err := keys.Write(used); err != nil {
		return c.unwritable(err)
	}
	return nil
}

// lease tells gc what this process is using. Its folder is made at the first write, so a run that only reads leaves no trace.
type lease struct {
	mu      sync.Mutex
	folder  string
	lock    *flock.Flock
	keys    *os.File
	pending []byte // keys used before there was a folder
	temps   int
}

func (l *lease) add(key Hash) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.keys == nil {
		l.pending = append(l.pending, key[:]...)
	} else {
		_, _ = l.keys.Write(key[:]) // at worst gc takes the entry, and it is computed again
	}
}

// Lost reports whether a folder that Scratch returned has been deleted since, and with it what was put there.
func Lost(scratch string) bool {
	_, err := os.Stat(filepath.Join(scratch, leaseKeys))
	return errors.Is(err, fs.ErrNotExist)
}

// thisMachine begins the names of the leases that are taken out here.
var thisMachine = sync.OnceValue(func() string {
	name, _ := os.Hostname() // machines without one are told apart by their locks alone
	hash := Sum([]byte(name))
	return base32.StdEncoding.EncodeToString(hash[:5])
})

// clearDeadLeases removes what killed processes left. It keeps to this machine's, since not every file system shows another's locks.
func (c *Cache) clearDeadLeases() {
	runs := filepath.Join(c.Dir, "runs")
	names, _ := fs.Glob(os.DirFS(runs), thisMachine()+"*")
	for _, name := range names {
		folder := filepath.Join(runs, name)
		if info, err := os.Stat(folder); err == nil && !isRunning(folder, time.Since(info.ModTime())) {
			os.RemoveAll(folder)
			c.removeLocks()
		}
	}
}

// Scratch returns a folder on the cache's file system that is this process's own until Close, or until it is Lost.
func (c *Cache) Scratch() (string, error) {
	l := &c.lease
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.keys != nil && !Lost(l.folder) {
		return l.folder, nil
	}
	_ = l.end() // a lease that is lost has nothing left to close
	c.clearDeadLeases()
	folder := filepath.Join(c.Dir, "runs", thisMachine()+rand.Text())
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return "", c.unwritable(err)
	}
	lock := flock.New(filepath.Join(folder, leaseLock), flock.SetPermissions(0o666))
	_, _ = lock.TryLock() // without locks, gc goes by the folder's age
	keys, err := os.Create(filepath.Join(folder, leaseKeys))
	if err == nil {
		_, err = keys.Write(l.pending)
	}
	if err != nil {
		keys.Close()
		lock.Close()
		os.RemoveAll(folder)
		return "", c.lostOrUnwritable(err)
	}
	l.folder, l.lock, l.keys, l.pending = folder, lock, keys, nil
	return folder, nil
}

func (c *Cache) createTemp() (*os.File, error) {
	folder, err := c.Scratch()
	if err != nil {
		return nil, err
	}
	c.lease.mu.Lock()
	c.lease.temps++
	path := filepath.Join(folder, strconv.Itoa(c.lease.temps))
	c.lease.mu.Unlock()
	file, err := OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, c.lostOrUnwritable(err)
	}
	return file, nil
}

// Close ends the lease and removes its scratch files.
func (c *Cache) Close() error {
	l := &c.lease
	l.mu.Lock()
	defer l.mu.Unlock()
	l.pending = nil
	return l.end()
}

func (l *lease) end() error {
	keys := l.keys
	if l.keys = nil; keys == nil {
		return nil
	}
	return errors.Join(keys.Close(), l.lock.Close(), os.RemoveAll(l.folder))
}
