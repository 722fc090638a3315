package data

import (
	"context"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/random"
	"github.com/xp/xp/stages/internal/region"
)

// Regions is the stage `regions`.
var Regions = stages.Define("regions", "Cuts a region out of each image, at a random place.", regions)

type regionsIn struct {
	Images   *stages.Images `xp:"images,mixed" doc:"what to cut from"`
	Height   int            `xp:"height,optional" min:"1" doc:"the rows of a region"`
	Width    int            `xp:"width,optional" min:"1" doc:"the columns of a region"`
	Seed     int            `xp:"seed" default:"1" min:"0" max:"1e18" doc:"decides the places"`
	PerImage int            `xp:"per_image" default:"1" min:"1" max:"1e9" doc:"how many regions each image gives"`
	Shape    region.Shape   `xp:"shape" default:"rectangle" doc:"rectangle, disc, ring, cross or diamond; or rows of text, such as [\".#.\", \"###\", \".#.\"], which give the size too"`
}

func (in regionsIn) Check() error { return checkWindow(in.Shape, in.Height, in.Width) }

// columnSeedOffset is the distance between the seeds of the top rows and of the left columns in the published study.
const columnSeedOffset = 1234567

func regions(ctx context.Context, w *stages.Work, in regionsIn) (imagesOut, error) {
	in.Height, in.Width = in.Shape.Size(in.Height, in.Width)
	if err := in.fitsEach(); err != nil {
		return imagesOut{}, err
	}
	if in.Images.IsFloat() {
		return result(cutRegions[float64](ctx, w, in))
	}
	return result(cutRegions[uint8](ctx, w, in))
}

// fitsEach refuses a region that is larger than some image.
func (in regionsIn) fitsEach() error {
	if !in.Images.Mixed() {
		return fits(in.Images, in.Height, in.Width)
	}
	for i := range in.Images.Count {
		if image := in.Images.One(i); image.Height < in.Height || image.Width < in.Width {
			return stages.BadSetting("images", "regions of %d×%d do not fit in %s, which is only %d×%d",
				in.Height, in.Width, in.Images.Name(i), image.Height, image.Width)
		}
	}
	return nil
}

func cutRegions[P stages.Pixel](ctx context.Context, w *stages.Work, in regionsIn) (*stages.Images, error) {
	source := in.Images
	pixels, err := stages.Make[P](ctx, w, "the regions", source.Count, in.PerImage, in.Height, in.Width)
	if err != nil {
		return nil, err
	}
	shape := stages.Shape{Count: source.Count * in.PerImage, Height: in.Height, Width: in.Width, Levels: source.Levels}
	places, err := newPlaces(ctx, w, shape.Count)
	if err != nil {
		return nil, err
	}
	mask := in.Shape.Mask(in.Height, in.Width)
	buffers := make([][]P, w.Threads())
	err = w.Each(ctx, shape.Count, batchOf(shape.Size()), func(worker, from, to int) error {
		rows := random.NewCombined(in.Seed).After(from)
		columns := random.NewCombined(in.Seed + columnSeedOffset).After(from)
		var image []P
		height, width := source.Height, source.Width
		for i := from; i < to; i++ {
			owner := i / in.PerImage
			switch {
			case i > from && i%in.PerImage > 0: // it is the image that was read last
			case source.Mixed():
				own := source.One(owner)
				image = stages.Read(own, &buffers[worker], 0, 1)
				height, width = own.Height, own.Width
			default:
				image = stages.Read(source, &buffers[worker], owner, owner+1)
			}
			top := rows.Next() % (height - in.Height + 1)
			left := columns.Next() % (width - in.Width + 1)
			copyWindow(pixels[i*shape.Size():(i+1)*shape.Size()], image[top*width+left:], in.Width, width)
			places.Set(i, source.Place(owner).Moved(top, left))
		}
		stages.ClearOutside(pixels[from*shape.Size():to*shape.Size()], mask)
		return nil
	})
	if err != nil {
		return nil, err
	}
	cut := stages.NewImages(shape, pixels).WithMask(mask).WithPlaces(places).WithSigned(source.IsSigned())
	return labelledLike(ctx, w, cut, source)
}
