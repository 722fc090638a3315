package command

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
)

// Declare gives each of outputs the type that its extension stands for.
func (in commandIn) Declare() ([]stages.Output, error) {
	if err := checkListed("raw", in.Raw, "outputs", in.Outputs); err != nil {
		return nil, err
	}
	if err := checkListed("optional", in.Optional, "outputs", in.Outputs); err != nil {
		return nil, err
	}
	if err := in.checkTables(); err != nil {
		return nil, err
	}
	outputs := make([]stages.Output, 0, len(in.Outputs))
	for _, name := range driver.SortedKeys(in.Outputs) {
		written := in.Outputs[name]
		if !syntax.ValidName(name) {
			return nil, stages.BadSetting("outputs", "%q cannot be an output's name: %s", name, nameRule)
		}
		if !filepath.IsLocal(written) {
			const message = "the output %s must be a path inside the command's folder, such as out/%[1]s.csv, not %q"
			return nil, stages.BadSetting("outputs", message, name, written)
		}
		output, err := in.formatOf(name)
		if err != nil {
			return nil, err
		}
		if slices.Contains(in.Raw, name) {
			output = stages.Output{Type: stages.FileType}
		}
		output.Name = name
		output.Doc = "what the command wrote to " + written
		output.Path = cleanPath(written)
		output.Optional = slices.Contains(in.Optional, name)
		outputs = append(outputs, output)
	}
	return outputs, nil
}

func cleanPath(written string) string { return filepath.ToSlash(filepath.Clean(written)) }

// collect returns the files that the command wrote.
func (e execution) collect() (map[string]stages.Value, error) {
	sources := maps.Collect(placed(e.in.Files))
	values := make(map[string]stages.Value, len(e.in.Outputs))
	for _, name := range driver.SortedKeys(e.in.Outputs) {
		file, err := e.collectOutput(name, sources)
		if err != nil {
			return nil, err
		}
		if file != nil {
			values[name] = file
		}
	}
	return values, nil
}

// collectOutput returns nil for an optional output that is missing. sources says where each of files came from.
func (e execution) collectOutput(name string, sources map[string]string) (*stages.File, error) {
	written := e.in.Outputs[name]
	optional := slices.Contains(e.in.Optional, name)
	file, err := stages.FileAt(filepath.Join(e.workspace.Folder, written))
	missing := file == nil && errors.Is(err, fs.ErrNotExist)
	switch {
	case missing && optional:
		return nil, nil
	case missing:
		instead := describeFolder(e.workspace.Folder, written)
		return nil, fmt.Errorf("the command did not write %s, its output %s; %s", written, name, instead)
	case err != nil:
		return nil, fmt.Errorf("%s, the output %s, cannot be read: %w", written, name, err)
	}
	file.Name = cleanPath(written)

	untouched := e.dropUntouched(file, sources)
	nothingNew := len(untouched) > 0 && !slices.ContainsFunc(file.Entries, stages.FileEntry.Regular)
	switch {
	case nothingNew && optional:
		return nil, nil
	case nothingNew:
		return nil, fmt.Errorf("the command did not write %s, its output %s; what is there came from files "+
			"(if it is the result all the same, have the command touch it)", written, name)
	case len(untouched) > 0:
		e.note("the output %s leaves out what came from files and was not touched: %s", name, driver.SomeOf(untouched))
	}

	if err := e.secrets.checkOutput(name, file); err != nil {
		return nil, err
	}
	return file, nil
}

// dropUntouched takes out of an output what came from files and was left as it was, and returns the paths.
// It may be the result of an earlier run by hand, which a glob brought in.
func (e execution) dropUntouched(file *stages.File, sources map[string]string) (dropped []string) {
	file.Entries = slices.DeleteFunc(file.Entries, func(entry stages.FileEntry) bool {
		name := path.Join(file.Name, entry.Path)
		source, brought := sources[name]
		if !brought || !entry.Regular() || !isUntouched(filepath.Join(e.workspace.Folder, name), source) {
			return false
		}
		dropped = append(dropped, name)
		return true
	})
	return dropped
}

// describeFolder says what the command's folder holds in place of a missing file.
func describeFolder(folder, missing string) string {
	const enough = 1000
	var names []string
	// What cannot be listed is left out.
	_ = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if len(names) == enough {
			return fs.SkipAll
		}
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return nil
	})
	if len(names) == 0 {
		return "its folder is empty"
	}
	if closest := driver.Closest(missing, names); closest != "" {
		return fmt.Sprintf("did you mean %q?", closest)
	}
	const listed = 16
	if len(names) > listed {
		names = append(names[:listed], "…")
	}
	return "its folder holds " + strings.Join(names, ", ")
}
