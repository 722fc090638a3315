package publish

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/results"
)

const (
	recordFormat = 1
	recordSuffix = ".published.json"
)

// record is what a spec published, and from what. It is committed, so it holds no time and no checkout's place.
type record struct {
	Format int `json:"format"`

	// Version is the one that was published, as NAME@v3. Another results folder numbers its versions otherwise, so
	// Digest tells whether one of that name is the same.
	Version string      `json:"version,omitempty"`
	Digest  digest.Hash `json:"digest,omitzero"`

	Spec      digest.Hash            `json:"spec"`
	Overrides []string               `json:"overrides,omitempty"`
	Files     map[string]digest.Hash `json:"files,omitempty"` // the commands' own, from the spec's folder
	Published map[string]digest.Hash `json:"published,omitempty"`

	// Globs has the names that each pattern of glob() gave.
	Globs map[string][]string `json:"globs,omitempty"`

	// Markers has, for each document and request, the hash of what stands at each of its places.
	Markers map[string]map[string][]digest.Hash `json:"markers,omitempty"`
}

// wroteInDocument reports whether xp wrote this text at any marker of a document.
// It need not be the same one, since a marker may have been copied and given another request.
func (r *record) wroteInDocument(document string, text []byte) bool {
	hash := hashOf(text)
	for _, hashes := range r.Markers[document] {
		if slices.Contains(hashes, hash) {
			return true
		}
	}
	return false
}

func recordPath(specPath string) string {
	return strings.TrimSuffix(specPath, filepath.Ext(specPath)) + recordSuffix
}

// readRecord returns an empty record with any error.
func readRecord(path string) (*record, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return new(record), err
	}
	var r record
	err = json.Unmarshal(text, &r)
	if r.Format > recordFormat {
		err = fmt.Errorf("it has format %d, and this xp reads up to %d", r.Format, recordFormat)
	}
	if err != nil {
		return new(record), err
	}
	return &r, nil
}

// RecordOf returns the path of the record which says that a version is the published one, or "" if it is not.
// The record is looked for beside the version's spec, and beside the latest version's, in case the spec has moved.
func RecordOf(version results.Version) string {
	header, err := version.Header()
	if err != nil {
		return ""
	}
	specs := []string{version.Path(header.Source)}
	latest := version.Series().Latest()
	if latestHeader, err := latest.Header(); err == nil {
		specs = append(specs, latest.Path(latestHeader.Source))
	}
	for _, specPath := range specs {
		r, err := readRecord(recordPath(specPath))
		if err == nil && r.Digest == header.Digest && r.isOf(version) {
			return recordPath(specPath)
		}
	}
	return ""
}

// isOf tells the published version from others that have its digest.
func (r *record) isOf(version results.Version) bool {
	series := version.Series()
	named, err := results.Find(filepath.Dir(string(series)), r.Version)
	if err != nil || named.Series() != series {
		return series.FirstWithDigest(r.Digest) == version
	}
	return named.Follow(r.Digest) == version
}
