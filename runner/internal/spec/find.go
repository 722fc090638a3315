package spec

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Find returns the specs that paths stand for. A folder stands for every spec below it, except those whose names begin
// with _ and those in hidden folders or in a results version. YAML files of other programs are passed over.
func Find(paths []string) ([]string, error) {
	var found []string
	for _, root := range paths {
		info, err := os.Stat(root)
		if err != nil {
			return nil, Missing(root, err)
		}
		if !info.IsDir() {
			found = append(found, root)
			continue
		}
		before := len(found)
		err = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
			path := filepath.Join(root, name)
			switch {
			case err != nil || name == ".":
				return err
			case entry.IsDir() && (entry.Name()[0] == '.' || isVersion(path)):
				return fs.SkipDir
			case !entry.IsDir() && isSpec(path):
				found = append(found, path)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		if len(found) == before {
			return nil, fmt.Errorf("there is no spec in %s", root)
		}
	}
	return found, nil
}

func isVersion(folder string) bool {
	_, specErr := os.Stat(filepath.Join(folder, "spec.yaml"))
	_, manifestErr := os.Stat(filepath.Join(folder, "manifest.json"))
	return specErr == nil && manifestErr == nil
}

func isSpec(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	isYAML := strings.HasSuffix(name, ".yaml") || strings.HasSuffix(name, ".yml")
	if !isYAML || name[0] == '_' || name[0] == '.' {
		return false
	}
	root, err := readFile(path)
	if root == nil && err != nil {
		return true // it may be a spec with a mistake, which must not pass unseen
	}
	return root.Get("xp") != nil || root.Get("extends") != nil || root.Get("stages") != nil
}
