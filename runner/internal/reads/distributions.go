package reads

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/xp/xp/stages/driver"
)

// metadataFolder returns the folder of a Python distribution's metadata that a path is in, or "".
func metadataFolder(path string) string {
	for _, suffix := range []string{".dist-info", ".egg-info"} {
		if start := strings.Index(path, suffix); start >= 0 && within(path, path[:start+len(suffix)]) {
			return path[:start+len(suffix)]
		}
	}
	return ""
}

// isIdleMetadata reports whether a path describes a distribution none of whose modules was found by an import.
func (c *Checker) isIdleMetadata(path string, sought imports) bool {
	folder := metadataFolder(path)
	if folder == "" || len(sought.found) == 0 {
		return false
	}
	modules := c.distributions.get(folder, func() []string { return modulesOf(folder) })
	return !slices.ContainsFunc(modules, func(name string) bool { return sought.found[name] })
}

// modulesOf returns the top-level modules of a distribution, as far as its metadata tells.
func modulesOf(folder string) []string {
	const longestList = 16 << 20
	name := nameAsSpelled(folder)
	modules := []string{name, strings.ToLower(name)}
	if declared := strings.Fields(driver.HeadOf(child(folder, "top_level.txt"), longestList)); len(declared) > 0 {
		return append(modules, declared...)
	}
	for line := range strings.Lines(driver.HeadOf(child(folder, "RECORD"), longestList)) {
		if end := strings.IndexAny(line, "/.,"); end > 0 && line[:end] != modules[len(modules)-1] {
			modules = append(modules, line[:end])
		}
	}
	return modules
}

// distributionName returns the name that a folder of metadata has in all its versions and spellings.
func distributionName(folder string) string {
	return strings.ReplaceAll(strings.ToLower(nameAsSpelled(folder)), ".", "_")
}

// nameAsSpelled returns NAME for the folder NAME-VERSION.dist-info.
func nameAsSpelled(folder string) string {
	name, _, _ := strings.Cut(strings.TrimSuffix(filepath.Base(folder), filepath.Ext(folder)), "-")
	return name
}
