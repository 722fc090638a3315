package data

import (
	"context"
	"math/rand/v2"

	"github.com/xp/xp/stages"
)

// Scenes is the stage `scenes`.
var Scenes = stages.Define("scenes",
	"Hides each image at a random place in a larger one, among pieces of clutter, to test a detector.", scenes)

type scenesIn struct {
	Images  *stages.Images `xp:"images" doc:"the objects, light on dark; each gets a scene"`
	Clutter *stages.Images `xp:"clutter" doc:"pieces to scatter over the scene, the object included, such as regions of other images"`
	Height  int            `xp:"height" min:"1" doc:"the rows of a scene"`
	Width   int            `xp:"width" min:"1" doc:"the columns of a scene"`
	Pieces  int            `xp:"pieces" default:"10" min:"0" max:"1e6" doc:"how many pieces each scene gets, drawn at random"`
	Seed    int            `xp:"seed" default:"1" min:"0" doc:"decides the pieces and the places"`
}

type placeRow struct {
	Image  int `xp:"image"`
	Top    int `xp:"top"`
	Left   int `xp:"left"`
	Height int `xp:"height"`
	Width  int `xp:"width"`
}

type scenesOut struct {
	Images *stages.Images        `xp:"images" doc:"the scenes, with their objects' labels; where pictures overlap, the lighter shows"`
	Places stages.Rows[placeRow] `xp:"places" doc:"where each scene's object lies; rows and columns count from 1"`
}

func scenes(ctx context.Context, w *stages.Work, in scenesIn) (out scenesOut, err error) {
	if err := in.checkImages(); err != nil {
		return out, err
	}
	shape := stages.Shape{Count: in.Images.Count, Height: in.Height, Width: in.Width, Levels: in.Images.Levels}
	pixels, err := newPixels[float64](ctx, w, shape)
	if err != nil {
		return out, err
	}
	out.Places = make(stages.Rows[placeRow], shape.Count)
	err = w.Each(ctx, shape.Count, 1, func(_, i, _ int) error {
		scene := pixels[i*shape.Size():][:shape.Size()]
		random := rand.New(rand.NewPCG(uint64(in.Seed), uint64(i)))
		top, left := in.drop(scene, in.Images, i, random)
		out.Places[i] = placeRow{i, top + 1, left + 1, in.Images.Height, in.Images.Width}
		for range in.Pieces {
			in.drop(scene, in.Clutter, random.IntN(in.Clutter.Count), random)
		}
		return nil
	})
	if err != nil {
		return out, err
	}
	out.Images, err = labelledLike(ctx, w, stages.NewImages(shape, pixels), in.Images)
	return out, err
}

func (in scenesIn) checkImages() error {
	switch {
	case in.Height < max(in.Images.Height, in.Clutter.Height) || in.Width < max(in.Images.Width, in.Clutter.Width):
		return stages.BadSetting("height", "a scene of %d×%d cannot hold objects of %d×%d and clutter of %d×%d",
			in.Height, in.Width, in.Images.Height, in.Images.Width, in.Clutter.Height, in.Clutter.Width)
	case in.Pieces > 0 && in.Clutter.Count == 0:
		return stages.BadSetting("clutter", "clutter has no images to scatter")
	case in.Images.IsSigned() || in.Clutter.IsSigned():
		return stages.BadSetting("images",
			"a scene is black where it is empty, and normalised images have no black; normalize the scenes instead")
	case in.Clutter.Levels != in.Images.Levels:
		return stages.BadSetting("clutter", "clutter has %d levels, and images has %d; prepare both in the same way",
			in.Clutter.Levels, in.Images.Levels)
	}
	return nil
}

// drop lays image i on a scene at a random place, and returns that.
func (in scenesIn) drop(scene []float64, images *stages.Images, i int, random *rand.Rand) (top, left int) {
	top = random.IntN(in.Height - images.Height + 1)
	left = random.IntN(in.Width - images.Width + 1)
	for pixel, value := range images.ReadFloats(nil, i, i+1) {
		at := (top+pixel/images.Width)*in.Width + left + pixel%images.Width
		scene[at] = max(scene[at], value)
	}
	return top, left
}
