package command

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	_ "image/gif"
	_ "image/jpeg"
	"image/png"
	"path/filepath"
	"strings"

	_ "golang.org/x/image/bmp"
	_ "golang.org/x/image/tiff"
	_ "golang.org/x/image/webp"

	"github.com/xp/xp/stages"
)

// formatOf returns the type of an output at that path, and how to read it.
func formatOf(path string) stages.Output {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".png", ".jpg", ".jpeg", ".gif", ".bmp", ".tif", ".tiff", ".webp", ".svg":
		return stages.Output{Type: stages.FigureType, Parse: parseFigure}
	}
	return stages.Output{Type: stages.FileType}
}

// maxCheckedJSON bounds the JSON files that are checked as soon as they are written. Larger ones are data, and pass as they are.
const maxCheckedJSON = 16 << 20

// checkFormat refuses a file that is not what its extension says, where that would otherwise show only much later.
func checkFormat(path string, file *stages.File) error {
	switch {
	case file.Folder && formatOf(path).Parse != nil:
		return errors.New("it is a folder; end its path with / to keep it as one")
	case !strings.EqualFold(file.Extension, ".json") || file.Entries[0].Size > maxCheckedJSON:
		return nil
	case file.Entries[0].Size == 0:
		return errors.New("it is empty, which is not valid JSON")
	}
	if _, err := file.View(); err != nil {
		return fmt.Errorf("it is %w; have the program write one JSON value there and nothing else, or give the file another extension", err)
	}
	return nil
}

// contentOf reads a whole file, which takes up to expansion times its size in memory once it is parsed.
func contentOf(ctx context.Context, w *stages.Work, file *stages.File, expansion float64) ([]byte, error) {
	entry := file.Entries[0]
	if err := w.Reserve(ctx, "reading the command's "+file.Extension+" file", expansion*float64(entry.Size)); err != nil {
		return nil, err
	}
	content := bytes.NewBuffer(make([]byte, 0, entry.Size+bytes.MinRead))
	err := entry.CopyTo(content)
	return content.Bytes(), err
}

// parseFigure keeps a PNG or an SVG as it is, and turns other pictures into PNG.
func parseFigure(ctx context.Context, w *stages.Work, file *stages.File) (stages.Value, error) {
	content, err := contentOf(ctx, w, file, 1)
	if err != nil {
		return nil, err
	}
	if strings.EqualFold(file.Extension, ".svg") {
		if !bytes.Contains(content, []byte("<svg")) {
			return nil, errors.New("the command's .svg file is not a picture: it has no <svg> element")
		}
		return stages.NewFigure(stages.Picture{SVG: content}), nil
	}
	size, format, err := image.DecodeConfig(bytes.NewReader(content))
	if err != nil {
		return nil, fmt.Errorf("the command's %s file is not a picture: %w", file.Extension, err)
	}
	if err := w.Reserve(ctx, "the command's picture", 8*float64(size.Width)*float64(size.Height)); err != nil {
		return nil, err
	}
	picture, _, err := image.Decode(bytes.NewReader(content))
	if err != nil {
		return nil, fmt.Errorf("the command's %s file is damaged: %w", file.Extension, err)
	}
	if format != "png" {
		var converted bytes.Buffer
		err = png.Encode(&converted, picture)
		content = converted.Bytes()
	}
	return stages.NewFigure(stages.Picture{PNG: content}), err
}
