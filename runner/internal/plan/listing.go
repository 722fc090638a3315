package plan

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"unicode/utf8"

	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
)

// ResultsMarker is a file in each spec's results folder.
const ResultsMarker = ".xp-results"

// listingKey is all that decides which files a path stands for.
type listingKey struct {
	written  string // as the spec has it
	root     string // written, up to any glob
	name     string // as in stages.Path
	location string // where root leads
	glob     string // what follows root
	keep     bool
	excluded string // the patterns that leave files out, each on a line
}

// find lists a path's files, once for all points.
func (p *Plan) find(key listingKey) (stages.Path, error) {
	if known, ok := p.family.listings.Load(key); ok {
		return known.(stages.Path), nil
	}
	found, err := p.list(key)
	if err == nil {
		p.family.listings.Store(key, found)
	}
	return found, err
}

// SameFiles reports whether a folder or glob still has the files that it had when it was listed.
func (p *Plan) SameFiles(path *Path) bool {
	if !path.Folder {
		return true
	}
	now, err := p.list(path.listing)
	return err == nil && slices.Equal(now.Files, path.Files) && slices.Equal(now.Folders, path.Folders)
}

func (p *Plan) list(key listingKey) (stages.Path, error) {
	found := stages.Path{Written: key.written, Name: key.name, Location: key.location}
	info, err := os.Stat(key.location)
	if errors.Is(err, fs.ErrNotExist) {
		return found, &MissingError{key.location, spec.Missing(spec.Shorten(key.location), err).Error()}
	}
	if err != nil {
		return found, err
	}
	found.Folder = info.IsDir()
	if !found.Folder && !info.Mode().IsRegular() {
		return found, fmt.Errorf("%s is neither a file nor a folder, so its content cannot be hashed", key.written)
	}
	if found.Folder {
		found.Files, found.Folders, err = p.treeAt(key).list()
		if err != nil {
			return found, err
		}
	}
	if key.glob != "" && len(found.Files) == 0 {
		message := fmt.Sprintf("no file matches %s in %s", key.glob, spec.Shorten(key.location))
		return found, &MissingError{key.location, message}
	}
	// A version lists the files that it keeps in its manifest, and JSON holds only UTF-8.
	for _, name := range slices.Concat(found.Files, found.Folders) {
		if key.keep && !utf8.ValidString(name) {
			return found, fmt.Errorf("the name %q in %s is not UTF-8; rename it", name, spec.Shorten(key.location))
		}
	}
	return found, nil
}
