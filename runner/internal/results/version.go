package results

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/xp/xp/runner/internal/digest"
)

// Version is the folder of one version.
type Version string

// Series returns the folder that holds the version.
func (v Version) Series() Series { return Series(filepath.Dir(string(v))) }

// Path returns the path of one of the version's files, or of a location that its manifest records.
func (v Version) Path(name string) string {
	name = filepath.FromSlash(name)
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(string(v), name)
}

// ReadFile returns one of the files that the version's manifest lists.
func (v Version) ReadFile(name string) ([]byte, error) {
	if !filepath.IsLocal(name) {
		return nil, fmt.Errorf("%s lists %s, which is not in it", v.Name(), name)
	}
	return os.ReadFile(v.Path(name))
}

// Manifest reads all of the version's manifest.
func (v Version) Manifest() (*Manifest, error) {
	file, err := os.Open(v.Path(ManifestFile))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	m, err := readManifest(file)
	return m, v.unreadable(err)
}

// Header reads no more of the manifest than its header.
func (v Version) Header() (*Header, error) { return v.scan(visitor{}) }

// HeaderWithHeadline is Header, but reads all of a manifest that is too old to have its Headline written down.
func (v Version) HeaderWithHeadline() (*Header, error) {
	header, err := v.Header()
	if err != nil || header.Encoding > 0 {
		return header, err
	}
	m, err := v.Manifest()
	if err != nil {
		return nil, err
	}
	header.Headline = m.FindHeadline()
	return header, nil
}

// Owner returns the hash and the path of the spec that wrote the version. Every run asks before it begins, and
// decoding a whole [Header] for the first time would take a twentieth of a short one.
func (v Version) Owner() (specHash digest.Hash, source string, err error) {
	file, err := os.Open(v.Path(ManifestFile))
	if err != nil {
		return specHash, "", err
	}
	defer file.Close()
	fields, err := scanFields(file, visitor{})
	if err == nil {
		err = errors.Join(json.Unmarshal(fields["spec_hash"], &specHash), json.Unmarshal(fields["source"], &source))
	}
	return specHash, v.Path(source), v.unreadable(err)
}

func (v Version) scan(visitor visitor) (*Header, error) {
	file, err := os.Open(v.Path(ManifestFile))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	header, err := scan(file, visitor)
	return header, v.unreadable(err)
}

func (v Version) unreadable(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot read %s: %w", v.Path(ManifestFile), err)
}

// ManifestIntact reports whether the manifest matches its checksum.
func (v Version) ManifestIntact() bool {
	file, err := os.Open(v.Path(ManifestFile))
	if err != nil {
		return false
	}
	defer file.Close()
	info, err := file.Stat()
	return err == nil && matchesChecksum(file, info.Size())
}

// Damage reads every file of the version. It returns how many there are, and says which are not as they were written.
func (v Version) Damage() (files int, problems []string) {
	if !v.ManifestIntact() {
		return 1, []string{ManifestFile + " was changed"}
	}
	checkWith := func(hashOf func(path string) (digest.Hash, error)) func(string, digest.Hash) {
		return func(path string, want digest.Hash) {
			files++
			hash, err := hashOf(v.Path(path))
			switch {
			case errors.Is(err, fs.ErrNotExist):
				problems = append(problems, path+" is missing")
			case err != nil:
				problems = append(problems, err.Error())
			case hash != want:
				problems = append(problems, path+" was changed")
			}
		}
	}
	_, err := v.scan(visitor{file: checkWith(digest.SumFile), link: checkWith(hashOfLink)})
	if err != nil {
		problems = append(problems, err.Error())
	}
	return files + 1, problems
}

// FileHasher returns the hash of each file. It may know them without reading the files.
type FileHasher func(paths []string) ([]digest.Hash, error)

// Intact returns the version's digest, and whether its manifest and every file and link that it lists are as they were
// written.
func (v Version) Intact(hashFiles FileHasher) (sum digest.Hash, intact bool) {
	if v == "" || !v.ManifestIntact() {
		return sum, false
	}
	const batch = 1024 // bounds the memory
	intact = true
	var paths []string
	var wanted []digest.Hash
	checkBatch := func() {
		if intact {
			hashes, err := hashFiles(paths)
			intact = err == nil && slices.Equal(hashes, wanted)
		}
		paths, wanted = paths[:0], wanted[:0]
	}
	header, err := v.scan(visitor{
		file: func(path string, want digest.Hash) {
			paths = append(paths, v.Path(path))
			wanted = append(wanted, want)
			if len(paths) == batch {
				checkBatch()
			}
		},
		link: func(path string, want digest.Hash) {
			hash, err := hashOfLink(v.Path(path))
			intact = intact && err == nil && hash == want
		},
	})
	checkBatch()
	if err != nil || !intact {
		return sum, false
	}
	return header.Digest, true
}

// hashOfLink returns the zero Hash for anything else that is there, such as a copy of what the link led to.
func hashOfLink(path string) (digest.Hash, error) {
	if info, err := os.Lstat(path); err != nil || info.Mode().Type() != fs.ModeSymlink {
		return digest.Hash{}, err
	}
	target, err := os.Readlink(path)
	return hashOfTarget(target), err
}
