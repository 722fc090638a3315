package command

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/xp/xp/stages"
)

// asideFolder returns the folder for a command's inputs and log, which is made only when one of them needs it.
func asideFolder(w *stages.Work) func() (string, error) {
	return sync.OnceValues(func() (string, error) {
		folder, err := w.TempDir()
		if err != nil {
			return "", err
		}
		return filepath.Abs(folder)
	})
}

// exportInputs returns the variable that stands for each input.
func exportInputs(ctx context.Context, aside func() (string, error), inputs map[string]stages.Value) (map[string]string, error) {
	variables, stems := map[string]string{}, map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(inputs)) {
		value := inputs[name]
		if value.Type().Single() {
			cell, err := value.View()
			if err != nil {
				return nil, err
			}
			variables[name] = stages.FormatCell(cell)
			continue
		}
		folder, err := aside()
		if err != nil {
			return nil, err
		}
		stem := name
		for stems[strings.ToLower(stem)] { // X and x are one file on some systems
			stem += "-"
		}
		stems[strings.ToLower(stem)] = true
		if variables[name], err = export(ctx, filepath.Join(folder, stem), value); err != nil {
			return nil, fmt.Errorf("the input %s cannot be written for the command: %w", name, err)
		}
	}
	return variables, nil
}

// export writes a value's files, whose paths begin with stem, and returns the path of the first, or of their folder.
func export(ctx context.Context, stem string, value stages.Value) (string, error) {
	parts := value.Export()
	if table, ok := value.(*stages.Table); ok {
		parts = []stages.Part{{Suffix: ".csv", Write: table.WriteCSV}}
	}
	for _, part := range parts {
		if err := ctx.Err(); err != nil {
			return "", err
		}
		if err := writeFile(stem+filepath.FromSlash(part.Suffix), part.Executable, part.Write); err != nil {
			return "", err
		}
	}
	if len(parts) == 0 || strings.HasPrefix(parts[0].Suffix, "/") {
		return stem, os.MkdirAll(stem, 0o777)
	}
	return stem + parts[0].Suffix, nil
}
