package publish

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/runner/internal/spec"
)

// Origin is what a run is made from, apart from data.
type Origin struct {
	spec      digest.Hash
	overrides []string
	files     map[string]digest.Hash
	globs     map[string][]string
}

// OriginOf hashes a spec and its commands' files. The plan may have mistakes, such as data that is not there.
func OriginOf(p *plan.Plan) (Origin, error) {
	origin := Origin{spec: digest.Sum(p.Spec.Canonical()), overrides: p.Spec.Overrides, files: map[string]digest.Hash{}}
	origin.globs = p.Spec.Globs()
	for _, kept := range p.KeptPaths() {
		files := kept.Files
		if !kept.Folder {
			files = []string{"."}
		}
		for _, file := range files {
			name := nameOf(filepath.Dir(p.Spec.Path), kept.Written, kept.Location, file)
			if err := origin.addFile(name, filepath.Join(kept.Location, file)); err != nil {
				return origin, err
			}
		}
	}
	return origin, nil
}

// OriginOfVersion returns what a version was made from, whose own spec is frozen. If today's spec differs from that
// only in what it publishes, it gives the same results, and so is the origin.
func OriginOfVersion(version results.Version, frozen, today *spec.Spec) (Origin, error) {
	header, err := version.Header()
	if err != nil {
		return Origin{}, err
	}
	origin := Origin{spec: header.SpecHash, overrides: header.Overrides, files: map[string]digest.Hash{}}
	origin.globs = frozen.Globs()
	then, errThen := experimentOf(frozen)
	now, errNow := experimentOf(today)
	if err := errors.Join(errThen, errNow); err != nil {
		return origin, err
	}
	if bytes.Equal(then, now) {
		origin.spec = digest.Sum(today.Canonical())
	}

	specFolder := filepath.Dir(version.Path(header.Source))
	for _, kept := range header.Paths {
		if kept.Copy == "" {
			continue
		}
		root := version.Path(kept.Copy)
		err := filepath.WalkDir(root, func(copied string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() {
				return err
			}
			file, err := filepath.Rel(root, copied)
			if err != nil {
				return err
			}
			return origin.addFile(nameOf(specFolder, kept.Written, version.Path(kept.Location), file), copied)
		})
		if err != nil {
			return origin, err
		}
	}
	return origin, nil
}

// experimentOf returns the complete spec without `publish` and `documents`.
func experimentOf(s *spec.Spec) ([]byte, error) {
	var text bytes.Buffer
	if err := s.WriteYAML(&text); err != nil {
		return nil, err
	}
	var sections map[string]yaml.Node
	if err := yaml.Unmarshal(text.Bytes(), &sections); err != nil {
		return nil, err
	}
	delete(sections, "publish")
	delete(sections, "documents")
	return yaml.Marshal(sections)
}

// nameOf returns the name, in a record, of a file within a path that a stage keeps.
func nameOf(specFolder, written, location, file string) string {
	name, err := relative(specFolder, filepath.Join(location, file))
	if err != nil || filepath.IsAbs(written) || strings.HasPrefix(written, "~") {
		return filepath.ToSlash(filepath.Join(written, file))
	}
	return name
}

func (o Origin) addFile(name, path string) error {
	data, err := os.ReadFile(path)
	o.files[name] = hashOf(data)
	return err
}

// sources leaves out the files that publishing itself changes, which a folder under `files` may hold.
func (o Origin) sources(r *record) map[string]digest.Hash {
	sources := map[string]digest.Hash{}
	for name, hash := range o.files {
		_, isPublished := r.Published[name]
		_, isDocument := r.Markers[name]
		if !isPublished && !isDocument && !strings.HasSuffix(name, recordSuffix) {
			sources[name] = hash
		}
	}
	return sources
}

// relative writes a path as seen from a folder, with forward slashes.
func relative(folder, path string) (string, error) {
	from, fromErr := filepath.Abs(folder)
	to, toErr := filepath.Abs(path)
	address, err := filepath.Rel(from, to)
	return filepath.ToSlash(address), errors.Join(fromErr, toErr, err)
}
