package runner

import (
	"path/filepath"
	"strings"

	"github.com/xp/xp/runner/diff"
	"github.com/xp/xp/runner/internal/compare"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/runner/internal/spec"
)

// Version is one version in a results folder.
type Version struct {
	Name   string // such as square-regions@v2
	Folder string
}

// Versions lists the versions in a results folder, oldest first: those of the named specs, or else all.
// A name with @ stands for that one version.
func Versions(folder string, names ...string) ([]Version, error) {
	if len(names) == 0 {
		names = results.Names(folder)
	}
	var all []Version
	for _, name := range names {
		if strings.Contains(nameFor(name), "@") {
			version, err := FindVersion(folder, name)
			if err != nil {
				return nil, err
			}
			all = append(all, version)
			continue
		}
		series, err := results.FindSeries(folder, nameFor(name))
		if err != nil {
			return nil, &SpecError{Err: err}
		}
		for _, version := range series.Versions() {
			all = append(all, Version{version.Name(), string(version)})
		}
	}
	return all, nil
}

// FindVersion returns the version that a user means by NAME, NAME@v2, NAME@TAG, NAME@latest, or the path of a
// version's folder. A spec's file may stand for its NAME.
func FindVersion(folder, reference string) (Version, error) {
	version, err := results.Find(folder, nameFor(reference))
	if err != nil {
		return Version{}, &SpecError{Err: err}
	}
	return Version{version.Name(), string(version)}, nil
}

// nameFor replaces a spec's file, in a reference to a version, by the spec's name.
func nameFor(reference string) string {
	file, which, _ := strings.Cut(reference, "@")
	if extension := filepath.Ext(file); extension == ".yaml" || extension == ".yml" {
		if name, err := spec.NameOf(file); err == nil {
			return strings.TrimSuffix(name+"@"+which, "@")
		}
	}
	return reference
}

// OpenVersion reads a version's results.
func OpenVersion(version Version) (*Results, error) {
	m, err := results.Version(version.Folder).Manifest()
	if err != nil {
		return nil, err
	}
	opened := resultsOf(m, m.Overview(nil))
	opened.Folder = version.Folder
	return &opened, nil
}

// Compare says how two versions differ, and which stages caused it.
func Compare(before, after Version) (*diff.Diff, error) {
	return compare.Versions(results.Version(before.Folder), results.Version(after.Folder), 0)
}
