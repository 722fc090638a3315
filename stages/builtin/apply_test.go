package builtin_test

import (
	"bytes"
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/activebasis"
	"github.com/xp/xp/stages/apply"
	"github.com/xp/xp/stages/categorize"
	"github.com/xp/xp/stages/data"
	"github.com/xp/xp/stages/density"
	"github.com/xp/xp/stages/stagetest"
	"github.com/xp/xp/stages/tuples"
)

// applied applies a model that has been through the cache.
func applied(t *testing.T, model, images stages.Value, more settings) map[string]stages.Value {
	t.Helper()
	var encoded bytes.Buffer
	stagetest.Must(t, model.Encode(&encoded))
	decoded, err := model.Type().Decode(encoded.Bytes())
	stagetest.Must(t, err)
	arguments := settings{"model": decoded, "images": images, "grid": 1, "few": 3}
	maps.Copy(arguments, more)
	return call(t, apply.Apply, arguments)
}

func fit(t *testing.T, images stages.Value, prior string) map[string]stages.Value {
	return call(t, density.Density, settings{
		"images": images, "prior": prior, "center": true, "method": "fast", "steps": 12, "samples": 5, "snapshots": 1,
	})
}

func labelTuples(t *testing.T, binary *stages.Images) stages.Value {
	return call(t, tuples.Tuples, settings{"images": binary, "target": "label", "max_volume": 16, "beam": 2, "keep": 2, "rounds": 12})["tuples"]
}

func TestAnImageAloneGetsWhatItGetsInABatch(t *testing.T) {
	grey := digits(t, 300)
	binary := stagetest.Prepare(t, data.Bucket, grey, settings{"levels": 2})
	discs := stagetest.Prepare(t, data.Crop, grey,
		settings{"top": 11, "left": 11, "height": 7, "width": 7, "shape": []any{"disc"}})
	normalized := stagetest.Prepare(t, data.Normalize, discs, settings{})
	prototypes := func(patches *stages.Images) stages.Value {
		return call(t, categorize.Categorize, settings{"images": patches, "threshold": 0.7})["prototypes"]
	}
	templates := call(t, activebasis.Template, settings{
		"images": grey, "by_label": true, "mode": "likelihood", "scale": 0.3, "orientations": 6, "elements": 8, "shift": 1, "window": 4,
	})["templates"]

	for name, c := range map[string]struct {
		model  stages.Value
		images *stages.Images
		more   settings
	}{
		"tuples":            {labelTuples(t, binary), binary, nil},
		"one-hot tuples":    {labelTuples(t, binary), binary, settings{"one_hot": true}},
		"density":           {fit(t, discs, "laplace")["model"], discs, nil},
		"templates":         {templates, grey, nil},
		"prototypes":        {prototypes(discs), grey, settings{"grid": 2, "soft": true}},
		"signed prototypes": {prototypes(normalized), normalized, settings{"soft": true}},
	} {
		batch := applied(t, c.model, c.images, c.more)
		features := batch["features"].(*stages.Array)
		if slices.Equal(features.Row(new([]float64), 0), features.Row(new([]float64), 1)) {
			t.Errorf("%s: a 7 and a 2 have the same features", name)
		}
		for _, i := range []int{0, 5, 255, 256, 299} {
			alone := applied(t, c.model, stagetest.Prepare(t, data.Select, c.images, settings{"indices": []any{i}}),
				c.more)
			own := alone["features"].(*stages.Array)
			if got, want := own.Row(new([]float64), 0), features.Row(new([]float64), i); !slices.Equal(got, want) {
				t.Errorf("%s: image %d alone gets %v, and in the batch %v", name, i, got, want)
			}
			if own.Labels.Cell(0) != grey.Label(i) {
				t.Errorf("%s: image %d has lost its label", name, i)
			}
			if all, isDensity := batch["log_likelihoods"].(*stages.Table); isDensity &&
				all.Cell(i, 1) != alone["log_likelihoods"].(*stages.Table).Cell(0, 1) {
				t.Errorf("%s: the log-likelihood of image %d depends on the batch", name, i)
			}
		}
	}
}

func number(t *testing.T, value stages.Value) float64 {
	view, err := value.View()
	stagetest.Must(t, err)
	n, _ := stages.Number(view)
	return n
}

func TestAppliedDensityAgreesWithItsFit(t *testing.T) {
	patches := crosses(t, digits(t, 20))
	for _, prior := range []string{"normal", "laplace"} {
		fitted := fit(t, patches, prior)
		got := applied(t, fitted["model"], patches, nil)
		if a, b := number(t, got["log_likelihood"]), number(t, fitted["log_likelihood"]); math.Abs(a-b) > 1e-9 ||
			a == 0 {
			t.Errorf("%s: the log-likelihood is %v, and that of the fit %v", prior, a, b)
		}
		codes := fitted["codes"].(*stages.Array).Doubles
		if !slices.Equal(got["features"].(*stages.Array).Doubles[:len(codes)], codes) {
			t.Errorf("%s: the codes are not those of the fit", prior)
		}
	}
}

func TestStatesAreClassifiedAsCategories(t *testing.T) {
	binary := stagetest.Prepare(t, data.Bucket, digits(t, 1500), settings{"levels": 2})
	train := stagetest.Prepare(t, data.Select, binary, settings{"take": 1000, "every": 1})
	test := stagetest.Prepare(t, data.Select, binary, settings{"skip": 1000, "every": 1})
	model := labelTuples(t, train)
	accuracy := func(more settings) float64 {
		return number(t, call(t, categorize.Classify, settings{
			"train": applied(t, model, train, more)["features"], "test": applied(t, model, test, more)["features"], "neighbors": 5,
		})["accuracy"])
	}
	if numbered, oneHot := accuracy(nil), accuracy(settings{"one_hot": true}); numbered != oneHot || numbered < 0.6 {
		t.Errorf("the accuracy is %v from the states' numbers, and %v from one column for each state", numbered, oneHot)
	}
}

// Codes have both signs, and each learner must take them.
func TestLayersStack(t *testing.T) {
	small := stagetest.Prepare(t, data.Resize, digits(t, 1000), settings{"height": 5, "width": 5, "fit": "stretch"})
	codes := applied(t, fit(t, small, "normal")["model"], small, nil)["features"]
	buckets := call(t, data.Bucket, settings{"images": codes, "levels": 2, "method": "pixel-quantile"})["images"].(*stages.Images)
	prototypes := call(t, categorize.Categorize, settings{"images": codes, "threshold": 0.45})["prototypes"]
	for name, features := range map[string]stages.Value{
		"nothing":    codes,
		"density":    applied(t, fit(t, codes, "laplace")["model"], codes, nil)["features"],
		"tuples":     applied(t, labelTuples(t, buckets), buckets, nil)["features"],
		"categorize": applied(t, prototypes, codes, settings{"soft": true})["features"],
	} {
		classified := call(t, categorize.Classify,
			settings{"train": features, "test": features, "method": "ridge", "penalty": 0.1})
		if accuracy := number(t, classified["accuracy"]); accuracy < 0.55 {
			t.Errorf("with %s as the second layer, only %v of the digits are told apart", name, accuracy)
		}
	}
}
