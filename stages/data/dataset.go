package data

import (
	"cmp"
	"context"
	"errors"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/imageset"
	"github.com/xp/xp/stages/internal/named"
)

// Dataset is the stage `dataset`.
var Dataset = stages.Define("dataset", "Loads a named dataset, or your own images from files.", dataset)

type datasetIn struct {
	Name       string       `xp:"name,optional" oneof:"mnist,fashion-mnist" doc:"a dataset that xp fetches once and checks"`
	From       stages.Value `xp:"from,optional,bytes" doc:"instead of path: a file or folder that a command wrote"`
	LabelsFrom stages.Value `xp:"labels_from,optional,bytes" doc:"instead of labels: a file that a command wrote"`
	imageset.Source
}

func (in datasetIn) Check() error {
	const fix = "not both; remove one, or set it to null"
	isNamed := in.Name != ""
	hasLabels := in.Labels.Given() || in.LabelsFrom != nil
	switch {
	case !isNamed && !in.Path.Given() && in.From == nil:
		return errors.New("dataset needs a `name`, such as mnist, the `path` of your own images, " +
			"or `from`, a command's output")
	case isNamed && in.Path.Given():
		return stages.BadSetting("path", "dataset takes `name` or `path`, "+fix)
	case in.From != nil && (isNamed || in.Path.Given()):
		return stages.BadSetting("from", "dataset takes `from` or else `name` or `path`, "+fix)
	case in.LabelsFrom != nil && in.Labels.Given():
		return stages.BadSetting("labels_from", "dataset takes `labels` or `labels_from`, "+fix)
	case !hasLabels && in.NameColumn != nil:
		return stages.BadSetting("name_column", "name_column is about a file of `labels`; remove it")
	case !hasLabels && in.NamePrefix != "":
		return stages.BadSetting("name_prefix", "name_prefix is about a file of `labels`; remove it")
	case hasLabels && in.LabelLevel != 0:
		return stages.BadSetting("label_level", "a file of `labels` replaces the folders' names; remove label_level")
	case !hasLabels && len(in.LabelFormat) > 0:
		return stages.BadSetting("label_format", "label_format is about a file of `labels`; remove it")
	case isNamed && in.Split == "val":
		return stages.BadSetting("split",
			"%s has only train and test; hold out some training images with select", in.Name)
	case isNamed && hasLabels:
		return stages.BadSetting("labels", "%s has its own labels; remove this setting", in.Name)
	case isNamed:
		if err := in.Allow(in.Name, "split"); err != nil {
			return err
		}
	}
	return in.Source.Check()
}

func dataset(ctx context.Context, w *stages.Work, in datasetIn) (imagesOut, error) {
	images, err := in.load(ctx, w)
	if err != nil || in.Height == 0 || images.Height == in.Height && images.Width == in.Width {
		return result(images, err)
	}
	return resize(ctx, w, resizeIn{images, in.Height, in.Width, in.Fit})
}

func (in datasetIn) load(ctx context.Context, w *stages.Work) (*stages.Images, error) {
	if in.Name != "" {
		return named.ByName[in.Name].Load(ctx, w, cmp.Or(in.Split, "train"))
	}
	source := in.Source
	var err error
	if source.Path, err = pathOr(w, in.Path, "from", in.From); err != nil {
		return nil, err
	}
	if source.Labels, err = pathOr(w, in.Labels, "labels_from", in.LabelsFrom); err != nil {
		return nil, err
	}
	return source.Load(ctx, w)
}

// pathOr returns the path of a command's output, if that setting is given in place of path.
func pathOr(w *stages.Work, path stages.Path, setting string, output stages.Value) (stages.Path, error) {
	switch output := output.(type) {
	case nil:
		return path, nil
	case *stages.File:
		return imageset.PathOf(w, output)
	}
	return path, stages.BadSetting(setting, "%s takes a file or folder that a command wrote", setting)
}
