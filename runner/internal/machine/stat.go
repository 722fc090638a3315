package machine

import (
	"io/fs"
	"os"
)

// Stat is os.Stat that shows an edit from another host at once.
//
// An NFS client answers stat from its attribute cache for up to a minute, but asks the server whenever a file is
// opened: see "Close-to-open cache consistency" in nfs(5).
func Stat(path string) (fs.FileInfo, error) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || !mayBeRemote(path, IdentityOf(info).Device) {
		return info, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return file.Stat()
}
