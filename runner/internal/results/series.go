package results

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/xp/xp/runner/internal/atomicfile"
)

// Series is the folder that holds one spec's versions.
type Series string

const (
	latestLink = "latest"
	// numberFile holds the highest number that a version has had, so that a deleted one's is not used again.
	numberFile = ".xp-number"
)

var versionName = regexp.MustCompile(`^v\d{4,9}$`)

// numberOf returns the number in the name of a version's folder, or 0.
func numberOf(name string) int {
	if !versionName.MatchString(name) {
		return 0
	}
	number, _ := strconv.Atoi(name[1:])
	return number
}

func (s Series) path(name string) string { return filepath.Join(string(s), name) }

// Version returns the folder that the version with that number has, or would have.
func (s Series) Version(number int) Version { return Version(s.path(fmt.Sprintf("v%04d", number))) }

// Scratch returns the folder that --watch overwrites.
func (s Series) Scratch() Version { return Version(s.path("scratch")) }

// IsScratch reports whether it is the version that --watch overwrites.
func (v Version) IsScratch() bool { return v == v.Series().Scratch() }

// Numbers returns the numbers of the versions, the lowest first.
func (s Series) Numbers() []int {
	entries, _ := os.ReadDir(string(s)) // no folder, no versions
	var numbers []int
	for _, entry := range entries {
		if number := numberOf(entry.Name()); number > 0 {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	return numbers
}

// Latest returns the version with the highest number, or "" if there is none.
func (s Series) Latest() Version {
	if numbers := s.Numbers(); len(numbers) > 0 {
		return s.Version(numbers[len(numbers)-1])
	}
	return ""
}

// Versions returns the numbered versions in order, and then the scratch one if there is one.
func (s Series) Versions() []Version {
	var versions []Version
	for _, number := range s.Numbers() {
		versions = append(versions, s.Version(number))
	}
	if s.Scratch().exists() {
		versions = append(versions, s.Scratch())
	}
	return versions
}

// highestNumber returns the highest that any version has had, whether or not it is still there.
func (s Series) highestNumber() int {
	linked, _ := os.Readlink(s.path(latestLink)) // counts too, since the folder may have no numberFile
	return slices.Max(append(s.Numbers(), s.recordedNumber(), numberOf(linked)))
}

// recordedNumber returns the highest number in the numberFile, which has two after a conflict in git.
func (s Series) recordedNumber() (highest int) {
	text, _ := os.ReadFile(s.path(numberFile))
	for line := range strings.Lines(string(text)) {
		number, _ := strconv.Atoi(strings.TrimSpace(line))
		highest = max(highest, number)
	}
	return highest
}

// makeWayForLink deals with a `latest` that is a folder, as a copy that follows links leaves. It stays while it has
// the latest version's results, and is then given another name.
func (s Series) makeWayForLink(latest Version) (isFree bool) {
	copied := Version(s.path(latestLink))
	if info, err := os.Lstat(string(copied)); err != nil || !info.IsDir() {
		return true
	}
	if header, err := copied.Header(); err == nil && latest.hasDigest(header.Digest) {
		return false
	}
	return os.Rename(string(copied), s.path("outdated-copy-"+rand.Text()[:6])) == nil
}

// NoteLatest records the highest number, and points `latest` at the latest version where the system allows links.
// It only mends what is out of date, so it may be called at any time, and in a folder that cannot be written.
func (s Series) NoteLatest() {
	if highest := s.highestNumber(); highest > s.recordedNumber() {
		_ = atomicfile.WriteBytes(s.path(numberFile), []byte(strconv.Itoa(highest)+"\n"), atomicfile.Options{})
	}
	link := s.path(latestLink)
	fresh := s.path(draftPrefix + latestLink)
	// It looks again afterwards, since another process may have added a version meanwhile.
	for latest := s.Latest(); latest != ""; latest = s.Latest() {
		target := filepath.Base(string(latest))
		if now, _ := os.Readlink(link); now == target {
			return
		}
		if !s.makeWayForLink(latest) {
			return
		}
		os.Remove(fresh) // a killed process may have left it
		if os.Symlink(target, fresh) != nil {
			return
		}
		if err := os.Rename(fresh, link); err != nil && !errors.Is(err, fs.ErrNotExist) {
			os.Remove(fresh)
			return
		}
	}
}
