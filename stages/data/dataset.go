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
	Name string `xp:"name,optional" oneof:"mnist,fashion-mnist" doc:"a dataset that xp fetches once and checks"`
	imageset.Source
}

func (in datasetIn) Check() error {
	switch {
	case in.Name == "" && !in.Path.Given():
		return errors.New("dataset needs a `name`, such as mnist, or the `path` of your own images")
	case in.Name != "" && in.Path.Given():
		return stages.BadSetting("path", "dataset takes `name` or `path`, not both; remove one, or set it to null")
	case in.Name != "" && in.Split == "val":
		return stages.BadSetting("split", "%s has only train and test; hold out some training images with select", in.Name)
	case in.Name != "" && in.Labels.Given():
		return stages.BadSetting("labels", "%s has its own labels; remove this setting", in.Name)
	case in.Name != "":
		if err := in.Allow(in.Name, "split"); err != nil {
			return err
		}
	}
	return in.Source.Check()
}

func dataset(ctx context.Context, w *stages.Work, in datasetIn) (imagesOut, error) {
	var images *stages.Images
	var err error
	if in.Name != "" {
		images, err = named.ByName[in.Name].Load(ctx, w, cmp.Or(in.Split, "train"))
	} else {
		images, err = in.Load(ctx, w)
	}
	if err != nil || in.Height == 0 || images.Height == in.Height && images.Width == in.Width {
		return result(images, err)
	}
	return resize(ctx, w, resizeIn{images, in.Height, in.Width, in.Fit})
}
