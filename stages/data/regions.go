package data

import (
	"context"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/random"
)

// Regions is the stage `regions`.
var Regions = stages.Define("regions", "Cuts a region out of each image, at a random place.", regions)

type regionsIn struct {
	Images   *stages.Images `xp:"images" doc:"what to cut from"`
	Height   int            `xp:"height" min:"1" doc:"the rows of a region"`
	Width    int            `xp:"width" min:"1" doc:"the columns of a region"`
	Seed     int            `xp:"seed" default:"1" min:"0" max:"1e18" doc:"decides the places"`
	PerImage int            `xp:"per_image" default:"1" min:"1" max:"1e9" doc:"how many regions each image gives"`
}

// columnSeedOffset is the distance between the seeds of the top rows and of the left columns in the published study.
const columnSeedOffset = 1234567

func regions(ctx context.Context, w *stages.Work, in regionsIn) (imagesOut, error) {
	if err := fits(in.Images, in.Height, in.Width); err != nil {
		return imagesOut{}, err
	}
	if in.Images.IsFloat() {
		return result(cutRegions[float64](ctx, w, in))
	}
	return result(cutRegions[uint8](ctx, w, in))
}

func cutRegions[P stages.Pixel](ctx context.Context, w *stages.Work, in regionsIn) (*stages.Images, error) {
	source := in.Images
	pixels, err := stages.Make[P](ctx, w, "the regions", source.Count, in.PerImage, in.Height, in.Width)
	if err != nil {
		return nil, err
	}
	shape := stages.Shape{Count: source.Count * in.PerImage, Height: in.Height, Width: in.Width, Levels: source.Levels}
	buffers := make([][]P, w.Threads())
	err = w.Each(ctx, shape.Count, batchOf(shape.Size()), func(worker, from, to int) error {
		rows, columns := random.NewCombined(in.Seed).After(from), random.NewCombined(in.Seed+columnSeedOffset).After(from)
		var image []P
		for i := from; i < to; i++ {
			if i == from || i%in.PerImage == 0 {
				image = stages.Read(source, &buffers[worker], i/in.PerImage, i/in.PerImage+1)
			}
			top, left := rows.Next()%(source.Height-in.Height+1), columns.Next()%(source.Width-in.Width+1)
			copyWindow(pixels[i*shape.Size():(i+1)*shape.Size()], image[top*source.Width+left:], in.Width, source.Width)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return labelledLike(ctx, w, stages.NewImages(shape, pixels), source)
}
