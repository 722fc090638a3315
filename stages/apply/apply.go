// Package apply has the stage that uses what any study has learned on new images.
package apply

import (
	"context"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/activebasis"
	"github.com/xp/xp/stages/categorize"
	"github.com/xp/xp/stages/density"
	"github.com/xp/xp/stages/internal/features"
	"github.com/xp/xp/stages/internal/stats"
	"github.com/xp/xp/stages/tuples"
)

// Apply is the stage `apply`.
var Apply = tuples.TakesTuples("model", stages.Define("apply",
	"Describes new images by a learned model. An image's features never depend on the other images.", apply))

type applyIn struct {
	Model  stages.Value `xp:"model" accepts:"table,density,templates,images" doc:"tuples, a density, templates or prototypes"`
	Images stages.Value `xp:"images,first" accepts:"images,array" doc:"images or features, prepared as those that the model was learned from"`
	OneHot bool         `xp:"one_hot" default:"false" doc:"with tuples: a column for every possible state, which is 1 where the image has it"`
	categorize.Counting
}

type likelihoodRow struct {
	Index         int     `xp:"index"`
	LogLikelihood float64 `xp:"log_likelihood"`
}

type applyOut struct {
	Features      *stages.Array `xp:"features" doc:"a row for each image, with its label: the state of each round's best tuple, the code of a density, each template's score, or what encode gives"`
	LogLikelihood *float64      `xp:"log_likelihood" doc:"with a density: the mean over the images, in nats"`
	Likelihoods   *stages.Table `xp:"log_likelihoods" doc:"with a density: the index and the log_likelihood of each image"`
}

func apply(ctx context.Context, w *stages.Work, in applyIn) (out applyOut, err error) {
	if err := in.checkSettings(); err != nil {
		return out, err
	}
	images, err := features.AsImages(ctx, w, "images", in.Images)
	if err != nil {
		return out, err
	}
	switch model := in.Model.(type) {
	case *stages.Table:
		out.Features, err = tuples.Apply(ctx, w, model, images, in.OneHot)
	case *density.Model:
		return applyDensity(ctx, w, model, images)
	case *activebasis.Templates:
		out.Features, err = model.Apply(ctx, w, images)
	case *stages.Images:
		out.Features, err = in.Counting.Apply(ctx, w, model, images)
	}
	return out, err
}

// checkSettings refuses those that the model would ignore.
func (in applyIn) checkSettings() error {
	kind := in.Model.Type()
	if in.OneHot && kind != stages.TableType {
		return stages.BadSetting("one_hot", "one_hot applies only to tuples; remove it")
	}
	if (in.Grid > 1 || in.Soft || in.Blend) && kind != stages.ImagesType {
		return stages.BadSetting("model", "grid, soft and blend apply only to prototypes; remove them")
	}
	return nil
}

func applyDensity(ctx context.Context, w *stages.Work, model *density.Model, images *stages.Images) (applyOut, error) {
	codes, likelihoods, err := model.Apply(ctx, w, images)
	if err != nil {
		return applyOut{}, err
	}
	rows := make(stages.Rows[likelihoodRow], len(likelihoods))
	var sum float64
	for i, likelihood := range likelihoods {
		rows[i] = likelihoodRow{i, likelihood}
		sum += likelihood
	}
	if !stats.Finite(sum) {
		return applyOut{}, stages.BadSetting("images",
			"some pixels are huge or not numbers; scale the images to their levels")
	}
	out := applyOut{Features: codes, Likelihoods: rows.Table()}
	if len(rows) > 0 {
		out.LogLikelihood = new(sum / float64(len(rows)))
	}
	return out, nil
}
