package results

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/stages"
)

// Names returns the names of the specs that have versions in a results folder.
func Names(folder string) []string {
	entries, _ := os.ReadDir(folder) // no folder, no results
	var names []string
	for _, entry := range entries {
		if Series(filepath.Join(folder, entry.Name())).Versions() != nil {
			names = append(names, entry.Name())
		}
	}
	return names
}

func (v Version) exists() bool {
	_, err := os.Stat(v.Path(ManifestFile))
	return err == nil
}

// FindSeries returns the versions of the spec with that name.
func FindSeries(folder, name string) (Series, error) {
	series := Series(filepath.Join(folder, name))
	if filepath.IsLocal(name) && series.Versions() != nil {
		return series, nil
	}
	if names := Names(folder); len(names) > 0 {
		return "", fmt.Errorf("there are no results called %q in %s; %s", name, folder, stages.Suggest(name, names))
	}
	return "", fmt.Errorf("there are no results in %s; run a spec first, or name the folder with --results", folder)
}

// Find returns the version that a user means by NAME, NAME@v2, NAME@TAG, NAME@latest, NAME@scratch,
// or the path of a version's folder.
func Find(folder, reference string) (Version, error) {
	name, which, _ := strings.Cut(reference, "@")
	series, err := FindSeries(folder, name)
	switch {
	case err != nil && Version(reference).exists():
		folder, err := filepath.EvalSymlinks(reference) // latest is a link
		return Version(folder), err
	case err != nil:
		return "", err
	case which == "scratch" && series.Scratch().exists():
		return series.Scratch(), nil
	case which == "" && series.Latest() == "": // the scratch version is the only one
		return series.Scratch(), nil
	case series.Latest() == "":
		return "", fmt.Errorf("%s has only a scratch version", name)
	case which == "" || which == "latest":
		return series.Latest(), nil
	}
	if tag, found := series.Tag(which); found {
		return series.Tagged(tag)
	}
	numbers := series.Numbers()
	if number, err := strconv.Atoi(strings.TrimPrefix(which, "v")); err == nil && slices.Contains(numbers, number) {
		return series.Version(number), nil
	}
	if err := series.CheckTags(which); err != nil {
		return "", err
	}
	known := fmt.Sprintf("its versions run from v%d to v%d", numbers[0], numbers[len(numbers)-1])
	var tags []string
	for _, tag := range series.Tags() {
		tags = append(tags, tag.Name)
	}
	if len(tags) > 0 {
		known += ", and its tags are " + strings.Join(tags, ", ")
	}
	return "", fmt.Errorf("%s has no version %q; %s", name, which, known)
}

// Name writes a version as users name it: NAME@v2.
func (v Version) Name() string {
	which := filepath.Base(string(v))
	if versionName.MatchString(which) {
		which = "v" + strings.TrimLeft(which[1:], "0")
	}
	return filepath.Base(filepath.Dir(string(v))) + "@" + which
}

// Follow finds results that were recorded as being in v, with that digest. It returns v if that still has them, or if
// its manifest is too damaged to tell. Otherwise they may have been given another number to make room for
// a co-author's, and it returns the first version that has them, or "".
func (v Version) Follow(sum digest.Hash) Version {
	if header, err := v.Header(); v.exists() && (err != nil || header.Digest == sum) {
		return v
	}
	return v.Series().FirstWithDigest(sum)
}

// FirstWithDigest returns the numbered version with that digest whose number is lowest, or "".
func (s Series) FirstWithDigest(sum digest.Hash) Version {
	for _, number := range s.Numbers() {
		if s.Version(number).hasDigest(sum) {
			return s.Version(number)
		}
	}
	return ""
}

// hasDigest reports whether the version's results have that digest.
func (v Version) hasDigest(sum digest.Hash) bool {
	header, err := v.Header()
	return err == nil && header.Digest == sum
}

// Previous returns the version before this one in its series, or "".
func (v Version) Previous() Version {
	versions := v.Series().Versions()
	if i := slices.Index(versions, v); i > 0 {
		return versions[i-1]
	}
	return ""
}
