package cache

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	// settled is how old a file's change time must be to vouch for its content. An edit within the same tick
	// of the file system's clock would leave the time as it is, and the coarsest clocks tick every two seconds.
	settled = 3 * time.Second
	// worthRemembering is the cost, in bytes to hash, above which looking a hash up is quicker than computing it.
	worthRemembering = 256 << 10
	// openCost is the cost of opening a file, in the same terms.
	openCost = 16 << 10
)

// Contents is the hashes of some files, and the evidence for them.
type Contents struct {
	Hashes []Hash
	stamp  Hash // of what stat said of all the files; zero where that vouches for nothing
}

// HashFiles hashes the files at paths. It reads them unless their inodes and change times are those of an earlier
// reading, and returns known itself, which may be nil, if they are those that it was made from.
func (c *Cache) HashFiles(paths []string, known *Contents) (*Contents, error) {
	stamps, sizes := make([]string, len(paths)), make([]int64, len(paths))
	err := eachFile(len(paths), func(i int) (err error) {
		stamps[i], sizes[i], err = stampOf(paths[i])
		return err
	})
	if err != nil {
		return nil, err
	}
	contents := &Contents{Hashes: make([]Hash, len(paths)), stamp: stampAll(stamps...)}
	if known != nil && known.stamp == contents.stamp && contents.stamp != (Hash{}) {
		return known, nil
	}
	hashOne := func(i int) error {
		return c.remember(stampAll(stamps[i]), sizes[i], contents.Hashes[i:i+1], func() (err error) {
			contents.Hashes[i], err = hashFile(paths[i], sizes[i])
			return err
		})
	}
	if len(paths) == 1 {
		return contents, hashOne(0)
	}
	return contents, c.remember(contents.stamp, int64(len(paths))*openCost, contents.Hashes, func() error { return eachFile(len(paths), hashOne) })
}

// Unchanged reports whether the files still have the contents that HashFiles found.
func (c *Cache) Unchanged(paths []string, known *Contents) bool {
	now, err := c.HashFiles(paths, known)
	return err == nil && slices.Equal(now.Hashes, known.Hashes)
}

// HashFile is HashFiles for one file.
func (c *Cache) HashFile(path string) (Hash, error) {
	contents, err := c.HashFiles([]string{path}, nil)
	if err != nil {
		return Hash{}, err
	}
	return contents.Hashes[0], nil
}

// ReadHash hashes a file by reading it, whatever stat says.
func ReadHash(path string) (Hash, error) { return hashFile(path, 64<<10) }

func hashFile(path string, size int64) (Hash, error) {
	file, err := OpenFile(path, os.O_RDONLY, 0)
	if err != nil {
		return Hash{}, err
	}
	defer file.Close()
	return sumReader(file, max(size, 512))
}

// stampOf returns what identifies a file's present content, or "" if nothing does.
func stampOf(path string) (stamp string, size int64, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", 0, err
	}
	device, inode, changed := identity(info)
	if changed.IsZero() || time.Since(changed) < settled {
		return "", info.Size(), nil
	}
	return fmt.Sprint(path, " ", device, inode, info.Size(), changed.UnixNano(), info.ModTime().UnixNano()), info.Size(), nil
}

func stampAll(stamps ...string) Hash {
	if slices.Contains(stamps, "") {
		return Hash{}
	}
	var key Key
	key.Add("the hashes of files")
	key.Add(stamps...)
	return key.Sum()
}

// remember fills hashes from the entry for stamp, or else calls compute to fill them and keeps what it found.
func (c *Cache) remember(stamp Hash, cost int64, hashes []Hash, compute func() error) error {
	if stamp == (Hash{}) || cost < worthRemembering {
		return compute()
	}
	if entry := c.Get(stamp); entry != nil && len(entry.Outputs) == 1 && len(entry.Outputs[0].Inline) == len(hashes)*len(stamp) {
		for i := range hashes {
			hashes[i] = Hash(entry.Outputs[0].Inline[i*len(stamp):])
		}
		return nil
	}
	if err := compute(); err != nil {
		return err
	}
	var joined []byte
	for _, hash := range hashes {
		joined = append(joined, hash[:]...)
	}
	_ = c.Put(stamp, &Entry{Outputs: []Stored{{Inline: joined}}}) // it only saves time
	return nil
}

// eachFile calls f for 0 ≤ i < n on every processor, and stops at the first error.
func eachFile(n int, f func(i int) error) error {
	if n == 1 {
		return f(0)
	}
	var group errgroup.Group
	var next atomic.Int64
	for range min(n, runtime.GOMAXPROCS(0)) {
		group.Go(func() error {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				if err := f(i); err != nil {
					next.Store(int64(n))
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// ReadHashes hashes files that are mostly small, for which reading costs no more than a stamp would.
func (c *Cache) ReadHashes(paths []string) ([]Hash, error) {
	hashes := make([]Hash, len(paths))
	return hashes, eachFile(len(paths), func(i int) error {
		file, err := OpenFile(paths[i], os.O_RDONLY, 0)
		if err != nil {
			return err
		}
		defer file.Close()
		buffer := smallBuffers.Get().(*[worthRemembering]byte)
		defer smallBuffers.Put(buffer)
		n, err := io.ReadFull(file, buffer[:])
		if err == nil {
			hashes[i], err = c.HashFile(paths[i])
		} else if err == io.EOF || err == io.ErrUnexpectedEOF {
			hashes[i], err = Sum(buffer[:n]), nil
		}
		return err
	})
}

var smallBuffers = sync.Pool{New: func() any { return new([worthRemembering]byte) }}
