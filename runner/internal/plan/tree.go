package plan

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// tree is a folder as a listing sees it: links are followed, and what is no part of it is not there.
// Unlike os.DirFS, it takes names in any encoding.
type tree struct {
	key        listingKey
	results    string // the folder of all results
	ownResults string // this spec's folder in that
	cache      string

	folders map[string]fs.FileInfo // those seen so far, to find a link that leads back to one
}

func (p *Plan) treeAt(key listingKey) *tree {
	return &tree{
		key:        key,
		results:    p.family.options.Results,
		ownResults: filepath.Join(p.family.options.Results, p.family.name),
		cache:      p.family.options.Cache,
		folders:    map[string]fs.FileInfo{},
	}
}

// list returns the files and the empty folders that the glob matches, with those in the folders that it matches.
func (t *tree) list() (files, emptyFolders []string, err error) {
	var add func(name string, entry fs.DirEntry) error
	add = func(name string, entry fs.DirEntry) error {
		if !entry.IsDir() {
			files = append(files, name)
			return nil
		}
		entries, err := t.ReadDir(name)
		if err != nil {
			return err
		}
		if len(entries) == 0 && name != "." {
			emptyFolders = append(emptyFolders, name)
		}
		for _, entry := range entries {
			if err := add(path.Join(name, entry.Name()), entry); err != nil {
				return err
			}
		}
		return nil
	}
	// A folder stands for all that is in it, so a last ** adds nothing but visits.
	glob := strings.TrimSuffix(t.key.glob, "/**")
	if glob == "" || glob == "**" {
		glob = "."
	}
	err = doublestar.GlobWalk(t, glob, add, doublestar.WithFailOnIOErrors())
	if errors.Is(err, doublestar.ErrBadPattern) {
		err = fmt.Errorf("%s is not a valid glob", t.key.glob)
	}
	slices.Sort(files)
	slices.Sort(emptyFolders)
	return slices.Compact(files), slices.Compact(emptyFolders), err
}

func (t *tree) locate(name string) string {
	return filepath.Join(t.key.location, filepath.FromSlash(name))
}

func (t *tree) Open(name string) (fs.File, error) { return os.Open(t.locate(name)) }

// Stat is asked for the names that a glob spells out.
func (t *tree) Stat(name string) (fs.FileInfo, error) {
	info, err := os.Stat(t.locate(name))
	if err == nil && name != "." && !t.includes(name, fs.FileInfoToDirEntry(info)) {
		return nil, fs.ErrNotExist
	}
	return info, err
}

func (t *tree) ReadDir(folder string) ([]fs.DirEntry, error) {
	entries, err := os.ReadDir(t.locate(folder))
	included := entries[:0]
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		if entry.Type()&fs.ModeSymlink != 0 {
			target, err := os.Stat(t.locate(name))
			if err != nil {
				continue // a link that leads nowhere
			}
			entry = fs.FileInfoToDirEntry(target)
		}
		if t.includes(name, entry) {
			included = append(included, entry)
		}
	}
	return included, err
}

func (t *tree) includes(name string, entry fs.DirEntry) bool {
	switch {
	case t.key.keep && (t.isUnnamedLitter(entry.Name()) || t.isExcluded(name)):
		return false
	case entry.IsDir():
		return !t.isForeign(t.locate(name)) && !t.leadsBack(name)
	}
	return entry.Type().IsRegular()
}

// isForeign reports whether a folder is no part of the one that holds it. Data leaves out only what this very run
// changes. What is copied also leaves out version control, and any results or cache.
func (t *tree) isForeign(folder string) bool {
	name := filepath.Base(folder)
	if name == "__pycache__" || folder == t.cache || folder == t.ownResults {
		return true
	}
	holds := func(file string) bool {
		_, err := os.Stat(filepath.Join(folder, file))
		return err == nil
	}
	return t.key.keep && (name == ".git" || folder == t.results || holds(ResultsMarker) || holds("CACHEDIR.TAG"))
}

// leadsBack reports whether a folder is, through a link, one of those that hold it.
func (t *tree) leadsBack(folder string) bool {
	for outer := folder; outer != "."; {
		outer = path.Dir(outer)
		if os.SameFile(t.identify(outer), t.identify(folder)) {
			return true
		}
	}
	return false
}

func (t *tree) identify(folder string) fs.FileInfo {
	if t.folders[folder] == nil {
		t.folders[folder], _ = os.Stat(t.locate(folder)) // reading the folder will report the error
	}
	return t.folders[folder]
}

// litter matches what editors and file browsers leave behind, and the files in which people keep their secrets.
var litter = []string{
	".DS_Store", "._*", "Thumbs.db", "desktop.ini", ".directory", ".nfs????????*",
	"*~", ".*.sw[a-p]", "*.swp", ".#*", "#*#", ".~lock.*#", "~$*",
	".ipynb_checkpoints", ".idea", ".vscode", ".Rhistory", ".Rproj.user",
	".env", ".env.*", ".envrc",
}

// isUnnamedLitter reports whether a name is litter of a kind that the glob does not ask for, as **/.env would.
func (t *tree) isUnnamedLitter(name string) bool {
	for _, pattern := range litter {
		matches := func(text string) bool { return doublestar.MatchUnvalidated(pattern, text) }
		if matches(name) {
			return !slices.ContainsFunc(strings.Split(t.key.glob, "/"), matches)
		}
	}
	return false
}

// isExcluded reports whether a "!pattern" matches a file, or a folder above it. As in .gitignore, a pattern without
// a slash matches at any depth, and any other starts where the path does.
func (t *tree) isExcluded(name string) bool {
	for pattern := range strings.FieldsFuncSeq(t.key.excluded, func(c rune) bool { return c == '\n' }) {
		pattern = strings.TrimSuffix(pattern, "/")
		subject := path.Join(t.key.root, name)
		if !strings.Contains(pattern, "/") {
			pattern = "**/" + pattern
			subject = name
		}
		if doublestar.MatchUnvalidated(path.Join(pattern, "**"), subject) {
			return true
		}
	}
	return false
}
