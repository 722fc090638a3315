package publish

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/plan"
)

const (
	recordFormat = 1
	recordSuffix = ".published.json"
)

// record is what a spec published, and from what. It is committed, so it holds nothing of a machine, a time or a checkout's place.
type record struct {
	Format    int                    `json:"format"`
	Spec      digest.Hash            `json:"spec"`
	Overrides []string               `json:"overrides,omitempty"`
	Files     map[string]digest.Hash `json:"files,omitempty"` // the commands' own, from the spec's folder
	Published map[string]digest.Hash `json:"published,omitempty"`

	// Markers has, for each document and request, the hash of what stands at each of its places.
	Markers map[string]map[string][]digest.Hash `json:"markers,omitempty"`
}

func (p *Publisher) recordPath() string {
	return strings.TrimSuffix(p.spec.Path, filepath.Ext(p.spec.Path)) + recordSuffix
}

func readRecord(path string) (*record, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	r := new(record)
	if err = json.Unmarshal(text, r); r.Format > recordFormat {
		return nil, fmt.Errorf("it has format %d, and this xp reads up to %d", r.Format, recordFormat)
	}
	return r, err
}

func (r *record) encode() []byte {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(r) // it holds only text and hashes
	return text.Bytes()
}

// unixText gives text Unix line ends, as git may have changed them. Like git, it takes a file with an early NUL for binary.
func unixText(data []byte) []byte {
	if bytes.IndexByte(data[:min(len(data), 8000)], 0) >= 0 {
		return data
	}
	return bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
}

func hashOf(data []byte) digest.Hash { return digest.Sum(unixText(data)) }

// Origin is what a run is made from, apart from data.
type Origin struct {
	spec  digest.Hash
	files map[string]digest.Hash
}

// OriginOf hashes a spec and its commands' files. The plan may have mistakes, such as data that is not there.
func OriginOf(p *plan.Plan) (Origin, error) {
	origin := Origin{digest.Sum(p.Spec.Canonical()), map[string]digest.Hash{}}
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
		if _, published := r.Published[name]; !published && r.Markers[name] == nil && !strings.HasSuffix(name, recordSuffix) {
			sources[name] = hash
		}
	}
	return sources
}
