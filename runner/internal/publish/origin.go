package publish

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/plan"
)

// Origin is what a run is made from, apart from data.
type Origin struct {
	spec      digest.Hash
	overrides []string
	files     map[string]digest.Hash
}

// OriginOf hashes a spec and its commands' files. The plan may have mistakes, such as data that is not there.
func OriginOf(p *plan.Plan) (Origin, error) {
	origin := Origin{spec: digest.Sum(p.Spec.Canonical()), overrides: p.Spec.Overrides, files: map[string]digest.Hash{}}
	for _, kept := range p.KeptPaths() {
		files := kept.Files
		if !kept.Folder {
			files = []string{"."}
		}
		for _, file := range files {
			path := filepath.Join(kept.Location, filepath.FromSlash(file))
			data, err := os.ReadFile(path)
			if err != nil {
				return origin, err
			}
			name, err := relative(filepath.Dir(p.Spec.Path), path)
			if err != nil || filepath.IsAbs(kept.Written) || strings.HasPrefix(kept.Written, "~") {
				name = filepath.ToSlash(filepath.Join(kept.Written, file))
			}
			origin.files[name] = hashOf(data)
		}
	}
	return origin, nil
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
