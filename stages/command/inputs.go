package command

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/xp/xp/stages"
)

// placeInputs writes a command's inputs into a folder, and returns the variable that stands for each.
func placeInputs(
	ctx context.Context, folder string, inputs map[string]stages.Value, writable []string,
) (map[string]string, error) {
	layout := inputLayout{folder: folder, stems: map[string]bool{}, origins: map[string]string{}}
	variables := map[string]string{}
	// Writable inputs go first, since a file that two inputs share is placed once.
	for _, name := range slices.Concat(writable, slices.Sorted(maps.Keys(inputs))) {
		if _, placed := variables[name]; placed {
			continue
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		value, err := layout.place(name, inputs[name], slices.Contains(writable, name))
		if err != nil {
			return nil, fmt.Errorf("the input %s cannot be written for the command: %w", name, err)
		}
		variables[name] = value
	}
	return variables, nil
}

// inputLayout decides where inputs go. The files of one command share a folder, in which they have the paths that
// they were written with, so that an index arrives beside its data. Any other value is named after its input.
type inputLayout struct {
	folder  string
	stems   map[string]bool   // the names in use, in lower case
	origins map[string]string // the folder for each command's files
}

// place returns the path of a value, or a number or text itself.
func (l inputLayout) place(name string, value stages.Value, writable bool) (string, error) {
	if value.Type().Single() {
		cell, err := value.View()
		return stages.FormatCell(cell), err
	}
	file, isFile := value.(*stages.File)
	if !isFile {
		return export(l.newStem(name), value)
	}
	folder, known := l.origins[file.Origin]
	if !known || file.Origin == "" {
		folder = l.newStem(name)
		l.origins[file.Origin] = folder
	}
	location := filepath.Join(folder, filepath.FromSlash(file.Name))
	return location, file.Place(location, writable)
}

func (l inputLayout) newStem(name string) string {
	for l.stems[strings.ToLower(name)] { // X and x are one file on some systems
		name += "-"
	}
	l.stems[strings.ToLower(name)] = true
	return filepath.Join(l.folder, name)
}

// export writes a value's files, whose paths begin with stem, and returns the path of the first, or of their folder.
func export(stem string, value stages.Value) (string, error) {
	parts := value.Export()
	if table, ok := value.(*stages.Table); ok {
		parts = []stages.Part{{Suffix: ".csv", Write: table.WriteCSV}}
	}
	for _, part := range parts {
		if err := createFile(stem+filepath.FromSlash(part.Suffix), part); err != nil {
			return "", err
		}
	}
	if len(parts) == 0 || strings.HasPrefix(parts[0].Suffix, "/") {
		return stem, os.MkdirAll(stem, 0o777)
	}
	return stem + parts[0].Suffix, nil
}
