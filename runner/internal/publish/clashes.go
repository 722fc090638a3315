package publish

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/stages"
)

// Clashes refuses to let specs publish to one file twice, or over what they are made from.
func Clashes(all ...*Publisher) error {
	var written []target
	var mistakes diag.List
	for _, p := range all {
		for _, r := range p.files {
			if written = append(written, r.target); r.source.typ != stages.FileType && isAuthored(r.target.path, r.form) {
				mistakes.Put(r.target.Errorf("%s is a document with text of its own, which publishing would overwrite", r.target.path).
					WithHint("publish to another file and include that, or list a Markdown file under documents and put markers in it"))
			}
		}
	}
	checkTargets(all, written, &mistakes)
	return mistakes.Err()
}

var authoredSigns = map[string]func() *regexp.Regexp{
	".tex": pattern(`\\(?:documentclass|chapter|section|subsection)\b`),
	".md":  pattern(`(?m)^#+ |<!--\s*xp\s`),
}

// isAuthored reports whether a file holds what xp never writes: headings or markers.
func isAuthored(path, form string) bool {
	if authoredSigns[form] == nil {
		return false
	}
	text, _ := os.ReadFile(path)
	return authoredSigns[form]().Match(text)
}

func checkTargets(all []*Publisher, written []target, mistakes *diag.List) {
	if len(written) == 0 {
		return
	}
	taken := map[string]string{}
	for _, p := range all {
		if p.plan != nil {
			for _, read := range p.plan.Paths() {
				taken[identity(read.Location)] = "a file that " + p.spec.Path + " reads"
			}
		}
		for _, path := range p.spec.Files {
			taken[identity(path)] = "a spec"
		}
		for _, d := range p.documents {
			taken[identity(d.path)] = "one of the documents of " + p.spec.Path
		}
		taken[identity(p.recordPath())] = "the record of what " + p.spec.Path + " published"
	}
	for _, t := range written {
		if info, err := os.Stat(t.path); err == nil && !info.Mode().IsRegular() {
			mistakes.Put(t.Errorf("%s is not a file", t.path).WithHint("give each published file's whole path"))
		} else if what, clashes := taken[identity(t.path)]; clashes {
			mistakes.Put(t.Errorf("publishing to %s would overwrite %s", t.path, what).WithHint("choose another path"))
		} else {
			taken[identity(t.path)] = fmt.Sprintf("what %v publishes there", t.Place)
		}
	}
}

// identity is the same for all the paths that may lead to one file, on any file system.
func identity(path string) string { return strings.ToLower(followLinks(path)) }

// followLinks returns an absolute path without links, as far as the path exists.
func followLinks(path string) string {
	path, _ = filepath.Abs(path) // the spec could not have been read without a current folder
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	if filepath.Dir(path) == path {
		return path
	}
	return filepath.Join(followLinks(filepath.Dir(path)), filepath.Base(path))
}
