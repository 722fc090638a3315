package command

import (
	"os"
	"path/filepath"
	"runtime"
)

// maxTempPath leaves room for the sockets that programs make in TMPDIR, whose paths end at 104 bytes on macOS.
const maxTempPath = 64

// tempFolder is a command's own TMPDIR.
type tempFolder struct {
	path string // in the user's folder for temporary files, which may be the only one with room
	name string // what the command gets: path, or a link to it if path is long
}

// linkTempFolder gives a folder a short name, if it needs one and /tmp takes the link.
func linkTempFolder(path string) tempFolder {
	temp := tempFolder{path: path, name: path}
	if len(path) > maxTempPath && runtime.GOOS != "windows" {
		link := filepath.Join("/tmp", filepath.Base(path))
		if os.Symlink(path, link) == nil {
			temp.name = link
		}
	}
	return temp
}

// unlink takes the short name away.
func (t tempFolder) unlink() {
	if t.name != t.path {
		_ = os.Remove(t.name) // a leftover is no reason to lose a result
	}
}
