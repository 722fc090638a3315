package results

import (
	"os"

	"golang.org/x/sys/unix"
)

func flushFileSystem(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	defer folder.Close()
	return unix.Syncfs(int(folder.Fd()))
}
