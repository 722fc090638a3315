package spec

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/stages"
)

// readFile parses one file, without following its extends.
func readFile(path string) (*Node, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, Missing(path, err)
	}
	defer file.Close()
	decoded := transform.NewReader(file, unicode.BOMOverride(encoding.Nop.NewDecoder()))
	text, err := io.ReadAll(io.LimitReader(decoded, maxBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxBytes {
		return nil, fmt.Errorf("%s is larger than the %s that a spec may have", path, stages.FormatBytes(maxBytes))
	}
	root, err := parseYAML(diag.NewSource(path, filepath.Dir(absolute), string(text)))
	if err == nil && root.Kind != Map {
		err = root.Errorf("a spec is a map with `stages` in it, not %s", root.Describe()).
			WithHint("`xp init` writes one to start from")
	}
	return root, err
}

// Missing rewords the failure to find a file, and suggests one of its neighbours. Other errors stay as they are.
func Missing(path string, err error) error {
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	neighbours, _ := fs.Glob(os.DirFS(filepath.Dir(path)), "[^.]*")
	if len(neighbours) == 0 {
		return fmt.Errorf("%s does not exist", path)
	}
	return fmt.Errorf("%s does not exist; %s", path, stages.Suggest(filepath.Base(path), neighbours))
}

// neverInherited are the keys that would make two specs write to the same place.
var neverInherited = []string{"name", "publish", "documents"}

// readExtended parses a file and lays it over the spec that it extends. It adds each file that it reads to files.
func readExtended(path string, files *[]string) (*Node, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if slices.Contains(*files, absolute) {
		return nil, fmt.Errorf("%s extends itself", path)
	}
	if len(*files) > maxDepth {
		return nil, fmt.Errorf("specs extend each other more than %d levels deep; does %s extend itself?",
			maxDepth, path)
	}
	*files = append(*files, absolute)
	root, err := readFile(path)
	if err != nil {
		return nil, err
	}
	extends := root.Get("extends")
	root.remove("extends")
	if !extends.Given() {
		return root, nil
	}
	if extends.Kind != Scalar {
		return nil, extends.Errorf("extends names one file, not %s", extends.Describe())
	}
	basePath := filepath.FromSlash(extends.Text)
	if !filepath.IsAbs(basePath) {
		basePath = filepath.Join(filepath.Dir(path), basePath)
	}
	base, err := readExtended(basePath, files)
	if err != nil {
		var mistakes diag.List
		mistakes.Add(extends.Place, err)
		return nil, mistakes.Err()
	}
	for _, key := range neverInherited {
		base.remove(key)
	}
	return overlay(base, root), nil
}

// overlay merges maps key by key. Anything else replaces what was there, and null removes it.
func overlay(base, over *Node) *Node {
	if base.Kind != Map || over.Kind != Map {
		return over
	}
	positions := make(map[string]int, len(base.Entries))
	for i, entry := range base.Entries {
		positions[entry.Key] = i
	}
	for _, entry := range over.Entries {
		i, inherited := positions[entry.Key]
		switch {
		case !inherited:
			base.Entries = append(base.Entries, entry)
		case entry.Given():
			base.Entries[i] = Entry{entry.Key, entry.KeyPlace, overlay(base.Entries[i].Node, entry.Node)}
		default:
			base.Entries[i].Node = nil
		}
	}
	base.Entries = slices.DeleteFunc(base.Entries, func(e Entry) bool { return e.Node == nil })
	base.Place = over.Place
	return base
}

// NameOf returns the name of the results folder of the spec at path, without checking the rest of it.
func NameOf(path string) (string, error) {
	root, err := readFile(path)
	if err != nil {
		return "", err
	}
	return nameOf(root, path), nil
}

func nameOf(root *Node, path string) string {
	if name := root.Get("name"); name.Given() {
		return name.Text
	}
	return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
}

// Shorten writes a path from the current folder, if it lies below that.
func Shorten(location string) string {
	here, _ := os.Getwd()
	if relative, err := filepath.Rel(here, location); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return location
}
