package reads

import (
	"path/filepath"
	"strings"

	"github.com/xp/xp/stages/driver"
)

// This file tells Python's files and folders by their paths.

var (
	identifier     = driver.LazyRegexp(`^[\pL_][\pL\pN_]*$`)
	standardFolder = driver.LazyRegexp(`/lib(64)?/(python|pypy)[0-9]`)
)

// moduleName returns the name that a file can be imported by, or "".
func moduleName(file string) string {
	switch filepath.Ext(file) {
	case ".py", ".pyc", ".so", ".pyd":
		name, _, _ := strings.Cut(file, ".")
		return name
	}
	return ""
}

func isPythonPackage(folder string) bool { return isFile(child(folder, "__init__.py")) }

// isSiteFolder reports whether packages are installed in a folder. Whoever lists one is looking for code.
func isSiteFolder(path string) bool {
	return strings.HasSuffix(path, "/site-packages") || strings.HasSuffix(path, "/dist-packages")
}

// isInstalled reports whether a path lies in a site folder or in the standard library.
func isInstalled(path string) bool {
	return strings.Contains(path, "/site-packages/") || strings.Contains(path, "/dist-packages/") ||
		standardFolder().MatchString(path)
}

// isInstalledFolder is [isInstalled] for a folder, which may be the site folder itself.
func isInstalledFolder(path string) bool { return isInstalled(path + "/") }

// isStandardLibrary reports whether a path is the standard library's folder, or the archive that may stand for it.
func isStandardLibrary(path string) bool {
	folder, name := filepath.Split(path)
	inLib := strings.HasSuffix(folder, "/lib/") || strings.HasSuffix(folder, "/lib64/")
	return inLib && standardFolder().MatchString("/lib/"+name)
}

func isStandardArchive(path string) bool {
	return strings.HasSuffix(path, ".zip") && isStandardLibrary(path)
}

func isPythonCode(path string) bool {
	return strings.HasSuffix(path, ".py") || strings.HasSuffix(path, ".pyc")
}
