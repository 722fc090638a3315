package command

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"path/filepath"
	"strings"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/delimited"
	"github.com/xp/xp/stages/internal/npy"
	"github.com/xp/xp/stages/internal/picture"
)

// formatOf returns the type of an output at that path, and how to read it.
func formatOf(path string) stages.Output {
	switch extension := strings.ToLower(filepath.Ext(path)); {
	case extension == ".csv", extension == ".tsv":
		return viewed(stages.TableType, parseTable)
	case extension == ".npy":
		return viewed(stages.ArrayType, parseArray)
	case extension == ".svg", picture.HasExtension(path): // that package also registers the decoders
		return viewed(stages.FigureType, parseFigure)
	}
	return stages.Output{Type: stages.FileType}
}

func viewed(t *stages.Type, read func(context.Context, *stages.Work, *stages.File) (stages.Value, error)) stages.Output {
	return stages.Output{Type: t, Views: []stages.View{{Type: t, Read: read}}}
}

// maxCheckedJSON bounds the JSON files that are checked as soon as they are written. Larger ones are data, and pass as they are.
const maxCheckedJSON = 16 << 20

// checkFormat refuses a file that is not what its extension says, where that would otherwise show only much later.
func checkFormat(path string, file *stages.File) error {
	switch {
	case file.Folder && formatOf(path).Views != nil:
		return errors.New("it is a folder; list the output under raw to keep it as one")
	case !strings.EqualFold(filepath.Ext(file.Name), ".json") || file.Entries[0].Size > maxCheckedJSON:
		return nil
	case file.Entries[0].Size == 0:
		return errors.New("it is empty, which is not valid JSON")
	}
	if _, err := file.View(); err != nil {
		return fmt.Errorf("%w, or list the output under raw", err)
	}
	return nil
}

// contentOf reads a whole file, which takes up to expansion times its size in memory once it is parsed.
func contentOf(ctx context.Context, w *stages.Work, file *stages.File, expansion float64) ([]byte, error) {
	entry := file.Entries[0]
	if err := w.Reserve(ctx, "it", expansion*float64(entry.Size)); err != nil {
		return nil, err
	}
	content := bytes.NewBuffer(make([]byte, 0, entry.Size+bytes.MinRead))
	err := entry.CopyTo(content)
	return content.Bytes(), err
}

// unreadable completes a reader's complaint, which calls the file "it".
func unreadable(file *stages.File, as string, err error) error {
	return fmt.Errorf("the command's %s file cannot be read as %s: %w; to keep it as it is, list the output under raw", filepath.Ext(file.Name), as, err)
}

func parseTable(ctx context.Context, w *stages.Work, file *stages.File) (stages.Value, error) {
	const expansion = 16 // a cell of a few characters becomes an interface and a boxed number
	content, err := contentOf(ctx, w, file, expansion)
	if err != nil {
		return nil, unreadable(file, "a table", err)
	}
	table, err := delimited.ReadTable(bytes.NewReader(content))
	if err != nil {
		return nil, unreadable(file, "a table", err)
	}
	return table, nil
}

// parseArray makes a row of each item along the first axis. Items with two axes of their own can be drawn as tiles.
func parseArray(ctx context.Context, w *stages.Work, file *stages.File) (stages.Value, error) {
	content, err := file.Entries[0].Open()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	shape, values, err := npy.ReadFloats(content, func(bytes float64) error { return w.Reserve(ctx, "it", bytes) })
	if err != nil {
		return nil, unreadable(file, "an array", err)
	}
	array := &stages.Array{Rows: 1, Columns: 1, Doubles: values}
	for axis, size := range shape {
		if axis == 0 {
			array.Rows = size
		} else {
			array.Columns *= size
		}
	}
	if len(shape) == 3 {
		array.Tile = stages.Tile{Height: shape[1], Width: shape[2]}
	}
	return array, nil
}

// parseFigure keeps a PNG or an SVG as it is, and turns other pictures into PNG.
func parseFigure(ctx context.Context, w *stages.Work, file *stages.File) (stages.Value, error) {
	content, err := contentOf(ctx, w, file, 1)
	if err != nil {
		return nil, err
	}
	if strings.EqualFold(filepath.Ext(file.Name), ".svg") {
		if !bytes.Contains(content, []byte("<svg")) {
			return nil, unreadable(file, "a picture", errors.New("it has no <svg> element"))
		}
		return stages.NewFigure(stages.Picture{SVG: content}), nil
	}
	size, format, err := image.DecodeConfig(bytes.NewReader(content))
	if err != nil {
		return nil, unreadable(file, "a picture", err)
	}
	if err := w.Reserve(ctx, "the command's picture", 8*float64(size.Width)*float64(size.Height)); err != nil {
		return nil, err
	}
	decoded, _, err := image.Decode(bytes.NewReader(content))
	if err != nil {
		return nil, unreadable(file, "a picture", err)
	}
	if format != "png" {
		var converted bytes.Buffer
		err = png.Encode(&converted, decoded)
		content = converted.Bytes()
	}
	return stages.NewFigure(stages.Picture{PNG: content}), err
}
