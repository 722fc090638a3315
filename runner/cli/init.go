package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"gopkg.in/yaml.v3"

	"github.com/xp/xp/runner/internal/reference"
	"github.com/xp/xp/specs"
	"github.com/xp/xp/stages"
)

// schemaFile gives editors completion, through a comment that yaml-language-server reads.
const schemaFile = "xp.schema.json"

func (a *app) initCommand() *cobra.Command {
	var list bool
	command := &cobra.Command{
		Use:   "init [EXAMPLE]",
		Short: "Copy a starter spec, or a shipped one, into the current folder",
		Long: "Init writes experiment.yaml, or else the folder of a shipped example, with a schema for editors. " +
			"It overwrites nothing.",
		Example: "  xp init\n  xp init --list\n  xp init regions",
		Args:    cobra.MaximumNArgs(1),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return exampleNames(), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(_ *cobra.Command, names []string) error {
			switch {
			case list:
				return a.listExamples()
			case len(names) == 0:
				return a.copyExample(specs.Starter)
			}
			return a.copyExample(names[0])
		},
	}
	command.Flags().BoolVar(&list, "list", false, "list the examples")
	return command
}

func exampleNames() []string { return slices.Sorted(maps.Keys(specs.Examples())) }

// specsOfExample leaves out the bases that others extend, whose names begin with an underscore.
func specsOfExample(name string) []string {
	files, _ := fs.Glob(specs.Examples()[name], "[^_]*.yaml") // only a bad pattern fails
	return files
}

// describeExample returns the title of an example's one spec, or else the names of its specs.
func describeExample(name string) string {
	files := specsOfExample(name)
	if len(files) != 1 {
		return strings.Join(files, ", ")
	}
	var spec struct{ Title string }
	text, _ := fs.ReadFile(specs.Examples()[name], files[0]) // it is embedded, and a test checks it
	_ = yaml.Unmarshal(text, &spec)
	return files[0] + ": " + spec.Title
}

func (a *app) listExamples() error {
	examples := map[string][]string{}
	var rows [][]string
	for _, name := range exampleNames() {
		examples[name] = specsOfExample(name)
		rows = append(rows, []string{name, describeExample(name)})
	}
	if a.json {
		return a.printJSON(map[string]any{"examples": examples})
	}
	a.printTable(rows)
	return nil
}

// findExample takes a folder's name, or a spec's in any of the ways that it is written: square, regions/square.yaml.
func findExample(wanted string) (name, spec string, err error) {
	wanted = strings.TrimSuffix(filepath.ToSlash(wanted), "/")
	wanted = strings.TrimSuffix(wanted, ".yaml")
	ending := "/" + strings.TrimPrefix(wanted, "specs/") + ".yaml"
	names := exampleNames()
	var matches []string
	for _, name := range names {
		files := specsOfExample(name)
		if path.Base(wanted) == name {
			if len(files) == 1 {
				spec = files[0]
			}
			return name, spec, nil
		}
		for _, file := range files {
			full := name + "/" + file
			if strings.HasSuffix("/"+full, ending) {
				matches = append(matches, full)
			}
		}
	}
	switch len(matches) {
	case 0:
		return "", "", badCall("there is no example %q; %s", wanted, stages.Suggest(wanted, names))
	case 1:
		return path.Dir(matches[0]), path.Base(matches[0]), nil
	}
	return "", "", badCall("%s could be %s", wanted, strings.Join(matches, " or "))
}

func (a *app) copyExample(wanted string) error {
	name, spec, err := findExample(wanted)
	if err != nil {
		return err
	}
	folder := name
	if name == specs.Starter {
		folder = "."
	}
	files, err := a.exampleFiles(specs.Examples()[name], folder)
	if err != nil {
		return err
	}
	written, err := missingFiles(files)
	if err != nil {
		return err
	}
	for _, target := range written {
		if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(target, files[target], 0o666); err != nil {
			return err
		}
	}
	if a.json {
		return a.printJSON(map[string]any{"files": written})
	}
	done := "Wrote " + strings.Join(written, ", ")
	if len(written) == 0 {
		done = "It is here already"
	}
	fmt.Fprintf(a.stdout, "%s. Now try:\n\n  %s run %s\n", done, program(), filepath.Join(folder, spec))
	return nil
}

// missingFiles returns the paths that do not exist yet. It refuses one that has other content, unless it is the schema.
func missingFiles(files map[string][]byte) ([]string, error) {
	missing := []string{}
	for _, target := range slices.Sorted(maps.Keys(files)) {
		if _, err := os.Lstat(target); errors.Is(err, fs.ErrNotExist) {
			missing = append(missing, target)
			continue
		}
		present, _ := os.ReadFile(target) // one that cannot be read differs
		if !bytes.Equal(present, files[target]) && filepath.Base(target) != schemaFile {
			return nil, badCall("%s is there already, so nothing was written; move it, or use another folder", target)
		}
	}
	return missing, nil
}

// exampleFiles returns the content of each file to write, by its path.
func (a *app) exampleFiles(example fs.FS, folder string) (map[string][]byte, error) {
	var schema bytes.Buffer
	if err := writeJSON(&schema, reference.Schema(a.kinds)); err != nil {
		return nil, err
	}
	files := map[string][]byte{filepath.Join(folder, schemaFile): schema.Bytes()}
	return files, fs.WalkDir(example, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(example, name)
		if path.Ext(name) == ".yaml" && path.Dir(name) == "." {
			content = append([]byte("# yaml-language-server: $schema="+schemaFile+"\n"), content...)
		}
		files[filepath.Join(folder, name)] = content
		return err
	})
}
