package command

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/xp/xp/stages/driver"
)

// maxTempPath leaves room for the sockets that programs make in TMPDIR, whose paths end at 104 bytes on macOS.
const maxTempPath = 64

// tempFolder is a command's own TMPDIR.
type tempFolder struct {
	path string // in the user's folder for temporary files, which may be the only one with room
	name string // what the command gets: path, or a link to it if path is long
}

func makeTempFolder() (tempFolder, error) {
	path, err := os.MkdirTemp("", "xp-")
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return tempFolder{}, fmt.Errorf("the command's temporary folder cannot be made; check TMPDIR: %w", err)
	}
	temp := tempFolder{path: path, name: path}
	if len(path) > maxTempPath && runtime.GOOS != "windows" {
		link := filepath.Join("/tmp", filepath.Base(path))
		if os.Symlink(path, link) == nil {
			temp.name = link
		}
	}
	return temp, nil
}

// remove does what it can, since a leftover is no reason to lose a result.
func (t tempFolder) remove() {
	if t.name != t.path {
		_ = os.Remove(t.name)
	}
	_ = driver.RemoveAll(t.path)
}
