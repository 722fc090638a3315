package results

import (
	"errors"
	"os"

	"golang.org/x/sync/errgroup"
)

// manyFiles is where flushing the whole file system at once becomes quicker than flushing each file.
const manyFiles = 200

// flush puts the draft on disk, so that a version which has its name survives a power cut.
func (d *Draft) flush() error {
	if len(d.files) > manyFiles && flushFileSystem(string(d.Folder)) == nil {
		return nil
	}
	var group errgroup.Group
	group.SetLimit(32) // a journal commits waiting flushes together
	for _, file := range d.files {
		group.Go(func() error {
			opened, err := os.OpenFile(d.Folder.Path(file.Label), os.O_WRONLY, 0)
			if err != nil {
				return err
			}
			return errors.Join(opened.Sync(), opened.Close())
		})
	}
	d.folders[string(d.Folder)] = true
	for folder := range d.folders {
		group.Go(func() error {
			syncFolder(folder)
			return nil
		})
	}
	return group.Wait()
}

// syncFolder flushes a folder's entries, where the system can.
func syncFolder(path string) {
	if folder, err := os.Open(path); err == nil {
		_ = folder.Sync()
		folder.Close()
	}
}
