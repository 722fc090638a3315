package cache

import (
	"encoding/binary"
	"io/fs"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/machine"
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

// Contents is the hashes of some files, and what the file system said of the files then.
type Contents struct {
	Hashes []digest.Hash
	// Stamp changes whenever one of the files is written, replaced or touched, even if its content is put back.
	Stamp digest.Hash
	// Changed is the latest change time among the files.
	Changed time.Time

	vouches bool // the same Stamp proves the same content
}

// fileStamp is what the file system says of one file.
type fileStamp struct {
	text    []byte
	size    int64
	changed time.Time
	vouches bool
}

// stampOf is given a time from before the file system was asked.
func stampOf(path string, info fs.FileInfo, asked time.Time) fileStamp {
	identity := machine.IdentityOf(info)
	// The device is left out, since each node of a cluster numbers a shared one in its own way.
	facts := []int64{int64(identity.Inode), info.Size(), identity.Changed.UnixNano(), info.ModTime().UnixNano()}
	text := make([]byte, len(path)+1, len(path)+1+8*len(facts))
	copy(text, path) // and a zero after it
	for _, fact := range facts {
		text = binary.LittleEndian.AppendUint64(text, uint64(fact))
	}
	vouches := asked.Sub(identity.Changed) > settled && machine.TimesFollowEdits(path, identity.Device)
	return fileStamp{text: text, size: info.Size(), changed: identity.Changed, vouches: vouches}
}

func stampsOf(paths []string) ([]fileStamp, error) {
	stamps := make([]fileStamp, len(paths))
	asked := time.Now()
	err := inParallel(len(paths), func(i int) error {
		info, err := machine.Stat(paths[i])
		if err == nil {
			stamps[i] = stampOf(paths[i], info, asked)
		}
		return err
	})
	return stamps, err
}

// StampFiles returns the Stamp that the Contents of the files would have, without reading them.
func StampFiles(paths []string) (digest.Hash, error) {
	stamps, err := stampsOf(paths)
	if err != nil {
		return digest.Hash{}, err
	}
	return summarize(stamps).Stamp, nil
}

// HashFiles hashes the files at paths. It reads a file unless its inode and change time are those of an earlier
// reading. known, which may be nil, is an earlier answer for the same paths, and comes back if it still holds.
func (c *Cache) HashFiles(paths []string, known *Contents) (*Contents, error) {
	stamps, err := stampsOf(paths)
	if err != nil {
		return nil, err
	}
	contents := summarize(stamps)
	if known != nil && known.vouches && known.Stamp == contents.Stamp {
		return known, nil
	}
	contents.Hashes = make([]digest.Hash, len(paths))
	hashOne := func(i int) (err error) {
		contents.Hashes[i], err = c.hashStamped(paths[i], stamps[i])
		return err
	}
	remember := contents.vouches && len(paths)*openCost >= worthRemembering
	if remember && c.recall(contents.Stamp, contents.Hashes) {
		return contents, nil
	}
	if err := inParallel(len(paths), hashOne); err != nil {
		return nil, err
	}
	if remember {
		c.remember(contents.Stamp, contents.Hashes)
	}
	return contents, nil
}

func summarize(stamps []fileStamp) *Contents {
	contents := &Contents{vouches: true}
	var all digest.Hasher
	for _, stamp := range stamps {
		all.Write(stamp.text)
		contents.vouches = contents.vouches && stamp.vouches
		if stamp.changed.After(contents.Changed) {
			contents.Changed = stamp.changed
		}
	}
	contents.Stamp = all.Sum()
	return contents
}

// HashFile is HashFiles for one file.
func (c *Cache) HashFile(path string) (digest.Hash, error) {
	asked := time.Now()
	info, err := machine.Stat(path)
	if err != nil {
		return digest.Hash{}, err
	}
	return c.hashStamped(path, stampOf(path, info, asked))
}

func (c *Cache) hashStamped(path string, stamp fileStamp) (digest.Hash, error) {
	if !stamp.vouches || stamp.size < worthRemembering {
		return digest.SumFile(path)
	}
	key := digest.Sum(stamp.text)
	hashes := make([]digest.Hash, 1)
	if c.recall(key, hashes) {
		return hashes[0], nil
	}
	hash, err := digest.SumFile(path)
	if err == nil {
		c.remember(key, []digest.Hash{hash})
	}
	return hash, err
}

// recall fills hashes with what was remembered under key, and reports whether it could.
func (c *Cache) recall(key digest.Hash, hashes []digest.Hash) bool {
	joined := c.Memo(key)
	if len(joined) != len(hashes)*len(key) {
		return false
	}
	for i := range hashes {
		hashes[i] = digest.Hash(joined[i*len(key):])
	}
	return true
}

func (c *Cache) remember(key digest.Hash, hashes []digest.Hash) {
	joined := slices.Grow([]byte(nil), len(hashes)*len(key))
	for _, hash := range hashes {
		joined = append(joined, hash[:]...)
	}
	c.PutMemo(key, joined)
}

// inParallel calls f for 0 ≤ i < n on every processor, and stops at the first error.
func inParallel(n int, f func(i int) error) error {
	if n == 1 {
		return f(0)
	}
	var group errgroup.Group
	var next atomic.Int64
	for range min(n, machine.Threads()) {
		group.Go(func() error {
			for {
				i := int(next.Add(1)) - 1
				if i >= n {
					return nil
				}
				if err := f(i); err != nil {
					next.Store(int64(n))
					return err
				}
			}
		})
	}
	return group.Wait()
}
