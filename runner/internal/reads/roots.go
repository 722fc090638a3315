package reads

import (
	"os"
	"path/filepath"
	"strings"
)

// The folders that paths are recorded relative to, so that another checkout or another user is judged by its own files.
const (
	rootProject    = "$PROJECT"
	rootVirtualenv = "$VIRTUAL_ENV"
	rootConda      = "$CONDA_PREFIX"
	rootHome       = "$HOME"
	rootCache      = "$CACHE" // the user's, where libraries keep the models and data that they download
)

// rootNames has the order of preference among roots that are one folder.
var rootNames = []string{rootProject, rootVirtualenv, rootConda, rootHome, rootCache}

// roots maps names to absolute folders, whose paths pass through no link.
type roots map[string]string

// currentRoots also returns the roots as the environment spells them.
func currentRoots(project string) (here roots, spellings []string) {
	home, _ := os.UserHomeDir() // without one, there is no such root
	spelled := roots{
		rootProject:    project,
		rootVirtualenv: os.Getenv("VIRTUAL_ENV"),
		rootConda:      os.Getenv("CONDA_PREFIX"),
		rootHome:       home,
		rootCache:      userCache(home),
	}
	here = roots{}
	for name, folder := range spelled {
		if filepath.IsAbs(folder) && !isTop(filepath.Clean(folder)) {
			here[name] = realPath(folder)
			spellings = append(spellings, filepath.Clean(folder))
		}
	}
	return here, spellings
}

// portable returns an absolute path relative to the nearest root that holds it, and the name of that root, or "".
func (r roots) portable(path string) (portable, root string) {
	for _, name := range rootNames {
		if folder, known := r[name]; known && len(folder) > len(r[root]) && within(path, folder) {
			root = name
		}
	}
	return root + filepath.ToSlash(path[len(r[root]):]), root
}

// locate is the inverse of portable.
func (r roots) locate(portable string) string {
	root := rootOf(portable)
	return r[root] + filepath.FromSlash(portable[len(root):])
}

func rootOf(portable string) string {
	if !strings.HasPrefix(portable, "$") {
		return ""
	}
	root, _, _ := strings.Cut(portable, "/")
	return root
}

// display returns a portable path as a user would write it.
func display(portable string) string {
	switch root := rootOf(portable); {
	case portable == rootProject:
		return "."
	case root == rootProject:
		return portable[len(root)+1:]
	case root == rootHome:
		return "~" + portable[len(root):]
	case root == rootCache:
		return "~/.cache" + portable[len(root):]
	}
	return portable
}

// within reports whether a clean path is the folder, or is below it.
func within(path, folder string) bool {
	if !strings.HasPrefix(path, folder) || folder == "" {
		return false
	}
	return len(path) == len(folder) || os.IsPathSeparator(path[len(folder)]) || isTop(folder)
}

func withinAny(path string, folders []string) bool {
	for _, folder := range folders {
		if within(path, folder) {
			return true
		}
	}
	return false
}

// isTop reports whether a clean path is the top of a file system.
func isTop(path string) bool { return os.IsPathSeparator(path[len(path)-1]) }

// realPath follows the links in as much of an absolute path as exists.
func realPath(path string) string {
	return newResolver().resolve(path, true).path
}
