package store

import (
	"os"

	"golang.org/x/sys/unix"
)

// cloneFile makes a reflink, which Btrfs, XFS and ZFS have.
func cloneFile(target, source *os.File) bool {
	return unix.IoctlFileClone(int(target.Fd()), int(source.Fd())) == nil
}
