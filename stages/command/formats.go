package command

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image/png"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
	"github.com/xp/xp/stages/internal/delimited"
	"github.com/xp/xp/stages/internal/imageset"
	"github.com/xp/xp/stages/internal/npy"
	"github.com/xp/xp/stages/internal/picture"
	"github.com/xp/xp/stages/internal/records"
)

// This file has the views of a command's files: the ways to read them as tables, arrays, images and figures.

var (
	listView   = textView(records.ReadList)
	linesView  = textView(records.ReadLines)
	arrayView  = newView(stages.ArrayType, "an array", readArray)
	figureView = newView(stages.FigureType, "a figure", readFigure)
	imagesView = stages.View{Type: stages.ImagesType, Read: readImages}
)

// checkTables refuses settings for an output that does not exist.
func (in commandIn) checkTables() error {
	for _, name := range driver.SortedKeys(in.Tables) {
		if _, found := in.Outputs[name]; !found {
			return stages.BadSetting("tables", "tables has %q, which is not one of outputs; %s",
				name, stages.Suggest(name, driver.SortedKeys(in.Outputs)))
		}
	}
	return nil
}

// formatOf returns the type and the views of an output, which follow from its extension and from `tables`.
func (in commandIn) formatOf(name string) (stages.Output, error) {
	seenAs := func(t *stages.Type, views ...stages.View) (stages.Output, error) {
		return stages.Output{Type: t, Views: views}, nil
	}
	written := in.Outputs[name]
	given, declared := in.Tables[name]
	switch extension := strings.ToLower(path.Ext(written)); {
	case declared || extension == ".csv" || extension == ".tsv":
		settings, err := delimited.SettingsOf(given)
		if err != nil {
			return stages.Output{}, stages.BadSetting("tables", "tables.%s: %v", name, err)
		}
		return seenAs(stages.TableType, delimitedView(name, settings))
	case extension == ".jsonl" || extension == ".ndjson":
		return seenAs(stages.TableType, linesView)
	case extension == ".json":
		return seenAs(stages.FileType, listView)
	case extension == ".npy":
		return seenAs(stages.ArrayType, arrayView, imagesView)
	case extension == ".svg":
		return seenAs(stages.FigureType, figureView)
	case picture.HasExtension(written):
		return seenAs(stages.FigureType, figureView, imagesView)
	case extension == ".npz":
		return seenAs(stages.FileType, imagesView)
	case !strings.ContainsFunc(extension, unicode.IsLetter): // a name like samples or rate-0.1 may be a folder's
		return seenAs(stages.FileType, imagesView, figureView)
	}
	return seenAs(stages.FileType)
}

type reader = func(ctx context.Context, w *stages.Work, file *stages.File) (stages.Value, error)

// newView completes the errors of a reader, which call the file "it".
func newView(t *stages.Type, as string, read reader) stages.View {
	explained := func(ctx context.Context, w *stages.Work, file *stages.File) (stages.Value, error) {
		if file.Folder && t != stages.FigureType {
			return nil, fmt.Errorf("%s cannot be read as %s: it is a folder", file.Name, as)
		}
		value, err := read(ctx, w, file)
		if err != nil {
			return nil, fmt.Errorf("%s cannot be read as %s: %w", file.Name, as, err)
		}
		return value, nil
	}
	return stages.View{Type: t, Read: explained}
}

// contentOf reads a whole file, which takes up to expansion times its size in memory once it is parsed.
func contentOf(ctx context.Context, w *stages.Work, entry stages.FileEntry, expansion float64) ([]byte, error) {
	if err := w.Reserve(ctx, "it", expansion*float64(entry.Size)); err != nil {
		return nil, err
	}
	content := bytes.NewBuffer(make([]byte, 0, entry.Size+bytes.MinRead))
	err := entry.CopyTo(content)
	return content.Bytes(), err
}

// tableExpansion allows for the text, and for a digit and a separator that become a cell of eight bytes.
const tableExpansion = 6

func textView(parse func([]byte) (*stages.Table, error)) stages.View {
	read := func(ctx context.Context, w *stages.Work, file *stages.File) (stages.Value, error) {
		content, err := contentOf(ctx, w, file.Entries[0], tableExpansion)
		if err != nil {
			return nil, err
		}
		return parse(content)
	}
	return newView(stages.TableType, "a table", read)
}

func delimitedView(output string, settings delimited.Settings) stages.View {
	read := func(ctx context.Context, w *stages.Work, file *stages.File) (stages.Value, error) {
		content, err := contentOf(ctx, w, file.Entries[0], tableExpansion)
		if err != nil {
			return nil, err
		}
		table, err := delimited.File{Name: file.Name, Content: content, Settings: settings, Note: w.Note}.Table()
		if doubt, ok := errors.AsType[*stages.SettingError](err); ok {
			return nil, fmt.Errorf("%v. Give the command `tables: {%s: {%s: …}}`, which does not run it again",
				err, output, doubt.Setting)
		}
		return table, err
	}
	view := newView(stages.TableType, "a table", read)
	keyed, _ := json.Marshal(settings)
	view.Settings = string(keyed)
	return view
}

// readArray makes a row of each item along the first axis. Items with two axes of their own can be drawn as tiles.
func readArray(ctx context.Context, w *stages.Work, file *stages.File) (stages.Value, error) {
	content, err := file.Entries[0].Open()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	shape, values, err := npy.ReadFloats(content, func(bytes float64) error { return w.Reserve(ctx, "it", bytes) })
	if err != nil {
		return nil, err
	}
	array := &stages.Array{Rows: 1, Columns: 1, Doubles: values}
	for axis, size := range shape {
		if axis == 0 {
			array.Rows = size
		} else {
			array.Columns *= size
		}
	}
	switch {
	case len(shape) == 3, len(shape) == 4 && shape[3] == 1:
		array.Tile = stages.Tile{Height: shape[1], Width: shape[2]}
	case len(shape) == 4 && shape[1] == 1: // one channel, where PyTorch has it
		array.Tile = stages.Tile{Height: shape[2], Width: shape[3]}
	}
	return array, nil
}

// readImages follows the rules of the stage `dataset`, without any of its settings.
func readImages(ctx context.Context, w *stages.Work, file *stages.File) (stages.Value, error) {
	placed, err := imageset.PathOf(w, file)
	if err != nil {
		return nil, err
	}
	images, err := imageset.Source{Path: placed}.Load(ctx, w)
	if err != nil && ctx.Err() == nil {
		return nil, fmt.Errorf("%v. To give settings, read it with a stage that has `use: dataset` and `from`", err)
	}
	return images, err
}

// readFigure reads a picture, or a folder of them as a set.
func readFigure(ctx context.Context, w *stages.Work, file *stages.File) (stages.Value, error) {
	if !file.Folder {
		one, err := readPicture(ctx, w, file.Name, file.Entries[0])
		return stages.NewFigure(one), err
	}
	set := stages.NewFigure()
	stems := map[string]int{}
	stemOf := func(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }
	pictures := slices.DeleteFunc(slices.Clone(file.Entries), func(entry stages.FileEntry) bool {
		return !entry.Regular() || !isSVG(entry.Path) && !picture.HasExtension(entry.Path)
	})
	for _, entry := range pictures {
		stems[stemOf(entry.Path)]++
	}
	for _, entry := range pictures {
		member, err := readPicture(ctx, w, entry.Path, entry)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", entry.Path, err)
		}
		member.Name = entry.Path
		if stems[stemOf(entry.Path)] == 1 {
			member.Name = stemOf(entry.Path)
		}
		set.Pictures = append(set.Pictures, member)
	}
	if len(set.Pictures) == 0 {
		return nil, errors.New("it holds no pictures")
	}
	return set, nil
}

func isSVG(name string) bool { return strings.EqualFold(path.Ext(name), ".svg") }

// readPicture keeps a PNG or an SVG as it is, and turns the first page of any other picture into a PNG.
func readPicture(ctx context.Context, w *stages.Work, name string, entry stages.FileEntry) (stages.Picture, error) {
	content, err := contentOf(ctx, w, entry, 1)
	switch {
	case err != nil:
		return stages.Picture{}, err
	case isSVG(name) && !bytes.Contains(content, []byte("<svg")):
		return stages.Picture{}, errors.New("it has no <svg> element")
	case isSVG(name):
		return stages.Picture{SVG: content}, nil
	}
	pages, err := picture.ReadPages(bytes.NewReader(content))
	if err != nil {
		return stages.Picture{}, err
	}
	if err := w.Reserve(ctx, "it", 12*float64(pages[0].Height)*float64(pages[0].Width)); err != nil {
		return stages.Picture{}, err
	}
	shown, err := pages[0].InColour(bytes.NewReader(content))
	if err != nil || bytes.HasPrefix(content, []byte("\x89PNG")) {
		return stages.Picture{PNG: content}, err
	}
	var converted bytes.Buffer
	err = png.Encode(&converted, shown)
	return stages.Picture{PNG: converted.Bytes()}, err
}
