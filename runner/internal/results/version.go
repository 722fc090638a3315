package results

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/digest"
)

// Series is the folder that holds one spec's versions.
type Series string

// Version is the folder of one version.
type Version string

var versionName = regexp.MustCompile(`^v\d{4,9}$`)

// Version returns the folder that the version with that number has, or would have.
func (s Series) Version(number int) Version {
	return Version(filepath.Join(string(s), fmt.Sprintf("v%04d", number)))
}

// Scratch returns the folder that --watch overwrites.
func (s Series) Scratch() Version { return Version(filepath.Join(string(s), "scratch")) }

// Numbers returns the numbers of the versions, the lowest first.
func (s Series) Numbers() []int {
	entries, _ := os.ReadDir(string(s)) // no folder, no versions
	var numbers []int
	for _, entry := range entries {
		if versionName.MatchString(entry.Name()) {
			number, _ := strconv.Atoi(entry.Name()[1:])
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

// Path returns the path of one of the version's files, or of a location that its manifest records.
func (v Version) Path(name string) string {
	if name = filepath.FromSlash(name); filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(string(v), name)
}

// Manifest reads all of the version's manifest.
func (v Version) Manifest() (*Manifest, error) {
	text, err := os.ReadFile(v.Path(ManifestFile))
	if err != nil {
		return nil, err
	}
	return v.parse(text, "")
}

// Header reads no more of the manifest than its header.
func (v Version) Header() (*Header, error) {
	file, err := os.Open(v.Path(ManifestFile))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var text bytes.Buffer
	for size := int64(8 << 10); err == nil && !bytes.Contains(text.Bytes(), []byte(filesStart)); size *= 2 {
		_, err = io.CopyN(&text, file, size)
	}
	m, err := v.parse(text.Bytes(), filesStart)
	if err != nil {
		return nil, err
	}
	return &m.Header, nil
}

func (v Version) parse(text []byte, until string) (*Manifest, error) {
	m, err := parse(text, until)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", v.Path(ManifestFile), err)
	}
	return m, nil
}

// Damage reads every file of the version, and says which are not as they were written.
func (v Version) Damage(m *Manifest) (problems []string) {
	if text, err := os.ReadFile(v.Path(ManifestFile)); err != nil || !unaltered(text) {
		problems = append(problems, ManifestFile+" was changed")
	}
	for _, file := range m.Files {
		switch hash, err := digest.SumFile(v.Path(file.Label)); {
		case errors.Is(err, fs.ErrNotExist):
			problems = append(problems, file.Label+" is missing")
		case err != nil:
			problems = append(problems, err.Error())
		case hash != file.Value:
			problems = append(problems, file.Label+" was changed")
		}
	}
	return problems
}

// Intact returns the version's digest, and whether its manifest and every file that it lists are as they were written.
func (v Version) Intact(files *cache.Cache) (sum digest.Hash, intact bool) {
	text, err := os.ReadFile(v.Path(ManifestFile))
	if v == "" || err != nil || !unaltered(text) {
		return sum, false
	}
	m, err := parse(text, pointsStart)
	if err != nil {
		return sum, false
	}
	paths := make([]string, len(m.Files))
	for i, file := range m.Files {
		paths[i] = v.Path(file.Label)
	}
	hashes, err := files.ReadHashes(paths)
	for i := 0; err == nil && i < len(paths); i++ {
		if hashes[i] != m.Files[i].Value {
			return sum, false
		}
	}
	return m.Digest, err == nil
}
