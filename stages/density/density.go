// Package density fits a linear density model to patches. A patch x has the code z = M·x, whose entries are independent
// under a prior p, and M maximises the mean log-likelihood
//
//	L = ln |det M| + mean Σ ln p(zᵢ)
package density

import (
	"context"
	"math/rand/v2"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/features"
)

// Density fits the model.
var Density = stages.Define("density",
	"Fits a linear density model to patches: a square matrix that turns each into a code of independent entries.",
	density)

type densityIn struct {
	Images    stages.Value `xp:"images,first" accepts:"images,array" doc:"the patches, whose pixels are scaled to 0…1; or features, which are taken as they are"`
	Test      stages.Value `xp:"test,optional,first" accepts:"images,array" doc:"held-out patches of the same size"`
	Prior     string       `xp:"prior" default:"normal" oneof:"normal,laplace" doc:"the distribution of each entry of the code"`
	Center    bool         `xp:"center" default:"false" doc:"subtracts each pixel's mean in images from both images and test"`
	Method    string       `xp:"method" default:"fast" oneof:"fast,gradient" doc:"fast is the closed form for the normal prior, and annealing and then quasi-Newton steps for Laplace; gradient is plain gradient ascent from the identity"`
	Steps     int          `xp:"steps" default:"5000" min:"1" max:"1000000" doc:"the most steps that a fit takes"`
	Rate      *float64     `xp:"rate" above:"0" doc:"what the gradient method multiplies the gradient by; by default 1 / (1 + mean |x|²), or half that for Laplace"`
	Tolerance float64      `xp:"tolerance" default:"0.00002" min:"0" doc:"in nats a pixel: a fast fit has converged when ten steps gain less than this, and gradient ascent when its gradient promises less"`
	Snapshots int          `xp:"snapshots" default:"6" min:"1" doc:"the most encoders to keep from the course of the fit"`
	Samples   int          `xp:"samples" default:"25" min:"1" doc:"how many patches to encode, and how many to generate"`
	Seed      int          `xp:"seed" default:"1" min:"0" doc:"decides the generated patches, and the batches of a fast Laplace fit"`
}

type densityOut struct {
	Model             *Model                  `xp:"model" doc:"the fitted model, for apply"`
	LogLikelihood     float64                 `xp:"log_likelihood" doc:"the mean log-likelihood of the patches in images, in nats"`
	TestLogLikelihood *float64                `xp:"test_log_likelihood" doc:"the mean log-likelihood of the patches in test, if that is given"`
	Sparsity          float64                 `xp:"sparsity" doc:"mean |z| / rms z, averaged over the entries of the code: lower is sparser"`
	Encoder           *stages.Array           `xp:"encoder" doc:"M, with a filter in each row"`
	Decoder           *stages.Array           `xp:"decoder" doc:"G, the inverse of M, with a picture in each column"`
	EncoderRadius     float64                 `xp:"encoder_radius" doc:"how far a filter's squared weights lie from their centre: the root mean square in pixels, averaged over filters"`
	DecoderRadius     float64                 `xp:"decoder_radius" doc:"like encoder_radius, for the columns of G"`
	Patches           *stages.Array           `xp:"patches" doc:"X: the first patches, scaled to 0…1"`
	Codes             *stages.Array           `xp:"codes" doc:"Z: their codes"`
	Generated         *stages.Array           `xp:"generated" doc:"X′: G times codes drawn from the prior, plus the mean with center"`
	History           stages.Rows[historyRow] `xp:"history" doc:"the log-likelihood at each step"`
	Snapshots         *stages.Array           `xp:"snapshots" doc:"the rows of M at some steps from the first to the last, labelled by step"`
	Steps             int                     `xp:"steps" doc:"how many steps the fit took"`
	Converged         bool                    `xp:"converged" doc:"whether the fit met the tolerance"`
}

const mostPixels = 64 * 64

// The random streams of one seed. They are separate, so that samples does not change the fit.
const (
	fitStream = iota
	generatedStream
)

func (in densityIn) random(stream uint64) *rand.Rand {
	return rand.New(rand.NewPCG(uint64(in.Seed), stream))
}

func (in densityIn) Check() error {
	if in.Rate != nil && in.Method != "gradient" {
		return stages.BadSetting("rate", "only plain gradient ascent has a rate; remove it, or set method: gradient")
	}
	return nil
}

// patches reads the inputs, and refuses those that cannot be fitted. test is nil if it is not given.
func (in densityIn) patches(ctx context.Context, w *stages.Work) (train patches, test *stages.Images, err error) {
	train.Images, err = features.AsImages(ctx, w, "images", in.Images)
	if err != nil {
		return train, nil, err
	}
	size := train.Size()
	needed := size
	if in.Center {
		needed++
	}
	switch {
	case size == 0 || size > mostPixels:
		return train, nil, stages.BadSetting("images",
			"a patch must have from 1 to %d pixels, and these are %d×%d; take patches with regions", mostPixels,
			train.Height, train.Width)
	case train.Count < needed:
		return train, nil, stages.BadSetting("images",
			"the likelihood of %d×%d patches has no maximum with fewer than %d, and images has %d; "+
				"use more patches, or smaller ones", train.Height, train.Width, needed, train.Count)
	case in.Test == nil:
		return train, nil, nil
	}
	test, err = features.AsImages(ctx, w, "test", in.Test)
	if err != nil {
		return train, nil, err
	}
	if test.Count == 0 {
		return train, nil, stages.BadSetting("test", "test has no patches; give it some, or leave it out")
	}
	return train, test, formOf(prior(in.Prior), train.Images).accept("test", test)
}

func density(ctx context.Context, w *stages.Work, in densityIn) (out densityOut, err error) {
	train, test, err := in.patches(ctx, w)
	if err != nil {
		return out, err
	}
	size := float64(train.Size())
	if err := w.Reserve(ctx, "the fit", 8*size*size*float64(2*mostKept+2*remembered+12)); err != nil {
		return out, err
	}
	if err := w.Reserve(ctx, "the samples", 8*size*4*float64(in.Samples)); err != nil {
		return out, stages.BadSetting("samples", "%v", err)
	}
	if in.Center {
		train, err = train.centered(ctx, w)
		if err != nil {
			return out, err
		}
	}
	course, err := in.fit(ctx, w, train)
	if err != nil {
		return out, err
	}
	if !course.converged {
		w.Note("the fit had not converged after %d steps; raise steps to go on", course.steps())
	}
	return in.describe(ctx, w, train, test, course)
}

func (in densityIn) fit(ctx context.Context, w *stages.Work, train patches) (*trace, error) {
	m, err := train.moments(ctx, w)
	if err != nil {
		return nil, err
	}
	whiten, err := whitening(ctx, train, m)
	if err != nil {
		return nil, err
	}
	until := limits{in.Steps, in.Tolerance * float64(train.Size())}
	measure := normalObjective(m.second)
	if prior(in.Prior) == laplace {
		random := in.random(fitStream)
		s, err := newSample(ctx, w, train, m, whiten, random)
		if err != nil {
			return nil, err
		}
		if in.Method == "fast" {
			return fitLaplace(ctx, s, random, until)
		}
		measure, err = laplaceObjective(s)
		if err != nil {
			return nil, err
		}
	}
	if in.Method == "fast" {
		return jump(ctx, measure, whiten)
	}
	rate := safeRate(prior(in.Prior), m.second)
	if in.Rate != nil {
		rate = *in.Rate
	}
	return ascend(ctx, w, measure, train.Size(), rate, until)
}

// jump returns the course of a fit that goes from the identity to the best encoder in one step.
func jump(ctx context.Context, measure objective, best square) (*trace, error) {
	t := &trace{converged: true}
	for _, encoder := range []square{identity(best.Rows), best} {
		logLikelihood, _, err := measure(ctx, encoder)
		if err != nil {
			return nil, err
		}
		t.record(logLikelihood, encoder)
	}
	return t, nil
}
