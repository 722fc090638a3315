package results

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/xp/xp/runner/internal/atomicfile"
)

// manyFiles is where flushing the whole file system at once becomes quicker than flushing each file.
const manyFiles = 200

// flush puts the draft on disk, so that a version which has its name survives a power cut.
func (d *Draft) flush() error {
	if d.fileCount.Load() > manyFiles && flushFileSystem(string(d.Folder)) == nil {
		return nil
	}
	var group errgroup.Group
	group.SetLimit(32) // a journal commits waiting flushes together
	err := filepath.WalkDir(string(d.Folder), func(path string, entry fs.DirEntry, err error) error {
		if err == nil {
			group.Go(func() error { return flushEntry(path, entry) })
		}
		return err
	})
	return errors.Join(err, group.Wait())
}

func flushEntry(path string, entry fs.DirEntry) error {
	if entry.IsDir() {
		atomicfile.SyncFolder(path)
	}
	if !entry.Type().IsRegular() {
		return nil
	}
	access := os.O_RDONLY // large files are read-only
	if runtime.GOOS == "windows" {
		access = os.O_WRONLY // there they are not, and only what is open for writing can be flushed
	}
	file, err := os.OpenFile(path, access, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
