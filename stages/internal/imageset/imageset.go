// Package imageset reads users' own images: arrays (IDX, NPY, NPZ), tables with a row for each image, and pictures.
//
// The same images give the same pixels in every form. Where a file can be read in two ways, the error names the setting
// that settles it.
package imageset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/delimited"
	"github.com/xp/xp/stages/internal/picture"
	"github.com/xp/xp/stages/internal/stats"
)

// Source holds the settings of the stage `dataset` that say where images are and how to read them.
type Source struct {
	Split       string         `xp:"split,optional" oneof:"train,val,test" doc:"which part of a dataset that has parts; by default train"`
	Path        stages.Path    `xp:"path,optional" doc:"instead of name: an IDX, CSV, TSV, NPY or NPZ file, gzipped or not, or a folder or glob of pictures, labelled by their subfolders"`
	Labels      stages.Path    `xp:"labels,optional" doc:"a file with a label for each image: IDX, NPY, a list or a table"`
	Height      int            `xp:"height,optional" min:"1" doc:"with width: the rows of each image, which gives flat rows their shape; images of another size are resized"`
	Width       int            `xp:"width,optional" min:"1" doc:"with height: the columns of each image"`
	Fit         string         `xp:"fit" default:"stretch" oneof:"stretch,pad,crop" doc:"how images of other proportions are resized, as in resize"`
	Range       []float64      `xp:"range,optional" doc:"the file's values for black and white, such as [-1, 1]; by default [0, 255], or [0, 1] for floats that stay within it"`
	Channel     string         `xp:"channel" default:"grey" oneof:"grey,red,green,blue" doc:"what colours become: their brightness, or one channel"`
	LabelColumn any            `xp:"label_column,optional" doc:"a table's column of labels: its name, its number from 1, first, last or none"`
	NameColumn  any            `xp:"name_column,optional" doc:"with labels: the column that names the images, where xp cannot tell; none takes the rows in order"`
	NamePrefix  string         `xp:"name_prefix,optional" doc:"with labels: the folder that stands for path in that file's names, where it is called otherwise"`
	LabelLevel  int            `xp:"label_level,optional" min:"1" doc:"which of the folders above each picture is its label, counted from 1 below path"`
	LabelFormat map[string]any `xp:"label_format,optional" doc:"with labels: separator, header and skip for that file, where xp cannot tell"`
	Array       string         `xp:"array,optional" doc:"the array of an NPZ file that holds the images, where the names do not tell"`
	LabelArray  string         `xp:"label_array,optional" doc:"the array of an NPZ file that holds the labels, or none"`
	Background  string         `xp:"background,optional" oneof:"white,black" doc:"what shows through transparent pixels; by default white"`

	delimited.Settings
}

var channels = map[string]picture.Channel{"red": picture.Red, "green": picture.Green, "blue": picture.Blue}

// Check refuses settings that contradict each other.
func (s Source) Check() error {
	switch {
	case s.Height == 0 && s.Width > 0:
		return stages.BadSetting("width", "width needs `height` too")
	case s.Width == 0 && s.Height > 0:
		return stages.BadSetting("height", "height needs `width` too")
	case s.Range != nil && (len(s.Range) != 2 || s.Range[0] == s.Range[1] || !stats.Finite(s.Range[1]-s.Range[0])):
		return stages.BadSetting("range",
			"range takes two different numbers, the values of black and of white, such as [-1, 1]")
	}
	if _, err := delimited.SettingsOf(s.LabelFormat); err != nil {
		return stages.BadSetting("label_format", "label_format: %v", err)
	}
	return cmp.Or(
		s.Settings.Check(),
		checkColumnChoice("label_column", s.LabelColumn),
		checkColumnChoice("name_column", s.NameColumn),
	)
}

// Allow refuses any setting that applies to only some kinds of data, unless it is listed.
// To ignore it would hide a mistake.
func (s Source) Allow(what string, settings ...string) error {
	for _, setting := range []stages.Entry[bool]{
		{Label: "split", Value: s.Split != "" && s.Split != "train"},
		{Label: "range", Value: s.Range != nil},
		{Label: "header", Value: s.Header != nil},
		{Label: "separator", Value: s.Separator != ""},
		{Label: "decimal", Value: s.Decimal != ""},
		{Label: "skip", Value: s.Skip != nil},
		{Label: "row_names", Value: s.RowNames != nil},
		{Label: "label_level", Value: s.LabelLevel != 0},
		{Label: "channel", Value: channels[s.Channel] != picture.Grey},
		{Label: "label_column", Value: s.LabelColumn != nil && !s.Labels.Given()},
		{Label: "array", Value: s.Array != ""},
		{Label: "label_array", Value: s.LabelArray != ""},
		{Label: "background", Value: s.Background != ""},
	} {
		if setting.Value && !slices.Contains(settings, setting.Label) {
			return stages.BadSetting(setting.Label, "%s does not apply to %s; remove it", setting.Label, what)
		}
	}
	return nil
}

// loader is one call of Load.
type loader struct {
	Source
	ctx  context.Context
	work *stages.Work

	picturesIn string // the folder that the names of pictures start from, as the spec has it
}

// Load reads the images at Path. It resizes only pictures; arrays keep their own size.
func (s Source) Load(ctx context.Context, w *stages.Work) (*stages.Images, error) {
	l := &loader{Source: s, ctx: ctx, work: w}
	var images *stages.Images
	var err error
	if s.Path.Folder {
		images, err = l.readFolder()
	} else {
		images, err = l.readFile(s.Path.Location)
	}
	if err != nil {
		return nil, l.blame("path", s.Path.Written, err)
	}
	if !s.Labels.Given() {
		return images, nil
	}
	if s.Labels.Folder {
		return nil, stages.BadSetting("labels",
			"labels must be one file, and %s is a folder or a glob", s.Labels.Written)
	}
	images, err = l.withLabelsFrom(s.Labels.Location, images)
	return images, l.blame("labels", s.Labels.Written, err)
}

// blame makes a sentence of an error that calls the file "it", and points at a setting if the error does not.
func (l *loader) blame(setting, file string, err error) error {
	if err == nil || l.ctx.Err() != nil {
		return l.ctx.Err()
	}
	if specific, ok := errors.AsType[*stages.SettingError](err); ok {
		setting = specific.Setting
	}
	return stages.BadSetting(setting, "cannot read %s: %v", file, err)
}

// within says which file of a folder, or which array of an archive, an error is about.
func within(member string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", member, plain(err))
}

// plain rewords what the standard library says of a file.
func plain(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return errors.New("it is cut short; copy or download it again")
	}
	if onPath, ok := err.(*fs.PathError); ok {
		return onPath.Err
	}
	return err
}

func (l *loader) reserve(bytes float64) error { return l.work.Reserve(l.ctx, "reading it", bytes) }
