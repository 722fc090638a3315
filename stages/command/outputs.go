package command

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/xp/xp/stages"
)

// Declare gives each of outputs the type that its extension stands for.
func (in commandIn) Declare() ([]stages.Output, error) {
	names := slices.Sorted(maps.Keys(in.Outputs))
	for _, name := range in.Raw {
		if !slices.Contains(names, name) {
			return nil, stages.BadSetting("raw", "raw lists %q, which is not one of outputs; %s", name, stages.Suggest(name, names))
		}
	}
	if err := in.checkTables(); err != nil {
		return nil, err
	}
	var outputs []stages.Output
	for _, name := range names {
		path := in.Outputs[name]
		if !syntax.ValidName(name) {
			return nil, stages.BadSetting("outputs", "%q cannot be an output's name: use letters, digits and _, and do not begin with a digit", name)
		}
		if !filepath.IsLocal(path) {
			return nil, stages.BadSetting("outputs", "the output %s must be a path inside the command's folder, such as out/%[1]s.csv, not %q", name, path)
		}
		output, err := in.formatOf(name)
		if err != nil {
			return nil, err
		}
		if slices.Contains(in.Raw, name) {
			output = stages.Output{Type: stages.FileType}
		}
		output.Name, output.Doc = name, "what the command wrote to "+path
		output.Path = filepath.ToSlash(filepath.Clean(path))
		outputs = append(outputs, output)
	}
	return outputs, nil
}

// collect returns the files that the command wrote.
func (in commandIn) collect(folder string) (map[string]stages.Value, error) {
	values := make(map[string]stages.Value, len(in.Outputs))
	for _, name := range slices.Sorted(maps.Keys(in.Outputs)) {
		path := in.Outputs[name]
		file, err := stages.FileAt(filepath.Join(folder, path))
		if file == nil && errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("the command did not write %s, its output %s; %s", path, name, describeFolder(folder, path))
		}
		if err != nil {
			return nil, fmt.Errorf("%s, the output %s, cannot be read: %w", path, name, err)
		}
		values[name] = file
	}
	return values, nil
}

// describeFolder says what the command's folder holds in place of a missing file.
func describeFolder(folder, missing string) string {
	const enough = 1000
	var names []string
	_ = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error { // what cannot be listed is left out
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
	return strings.Replace(stages.Suggest(missing, names), "there are:", "its folder holds", 1)
}
