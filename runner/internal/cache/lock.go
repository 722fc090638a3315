package cache

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/xp/xp/runner/internal/atomicfile"
	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/machine"
)

// ErrBusy means that the same work is being done elsewhere.
var ErrBusy = errors.New("another xp is computing it")

// Lock keeps others from computing a recipe until unlock is called. Its only error is ErrBusy:
// where the file system has no locks, it goes on without one.
func (c *Cache) Lock(recipe digest.Hash) (unlock func(), err error) {
	lock := machine.NewLock(filepath.Join(c.Dir, locksDir, recipe.String()))
	var held bool
	err = atomicfile.InFolder(lock.Path(), func() (err error) {
		held, err = lock.TryLock()
		return err
	})
	if err == nil && !held {
		return nil, ErrBusy
	}
	return func() {
		os.Remove(lock.Path())
		lock.Close()
	}, nil
}

// removeFreeLocks removes the lock files that killed processes left.
func (c *Cache) removeFreeLocks() {
	files, _ := os.ReadDir(filepath.Join(c.Dir, locksDir))
	for _, file := range files {
		var recipe digest.Hash
		if recipe.UnmarshalText([]byte(file.Name())) != nil {
			continue
		}
		if unlock, err := c.Lock(recipe); err == nil {
			unlock()
		}
	}
}
