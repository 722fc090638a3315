package imageset

import (
	"os"
	"path"
	"path/filepath"

	"github.com/xp/xp/stages"
)

// PathOf puts what a command wrote in a scratch folder, and returns it as if the spec had named it.
func PathOf(w *stages.Work, file *stages.File) (stages.Path, error) {
	scratch, err := w.TempDir()
	if err != nil {
		return stages.Path{}, err
	}
	name := path.Base(file.Name)
	if name == "." {
		name = "output"
	}
	placed := stages.Path{Written: file.Name, Name: name, Location: filepath.Join(scratch, name), Folder: file.Folder}
	if err := file.Place(placed.Location, false); err != nil || !file.Folder {
		return placed, err
	}
	for _, entry := range file.Entries {
		if entry.Regular() || isFile(placed.Locate(entry.Path)) { // or a link to one
			placed.Files = append(placed.Files, entry.Path)
		}
	}
	return placed, nil
}

func isFile(location string) bool {
	info, err := os.Stat(location)
	return err == nil && info.Mode().IsRegular()
}
