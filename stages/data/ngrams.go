package data

import (
	"context"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/region"
)

// Ngrams is the stage `ngrams`.
var Ngrams = stages.Define("ngrams", "Gives every window of each image, row by row, without copying them.", ngrams)

type ngramsIn struct {
	Images   *stages.Images `xp:"images" doc:"what the window slides over"`
	Height   int            `xp:"height,optional" min:"1" doc:"the rows of a window"`
	Width    int            `xp:"width,optional" min:"1" doc:"the columns of a window"`
	Stride   int            `xp:"stride" default:"1" min:"1" doc:"the pixels from one position to the next"`
	SkipLast bool           `xp:"skip_last" default:"false" doc:"drops the bottom row and the rightmost column of windows, to match the published categories"`
	Shape    region.Shape   `xp:"shape" default:"rectangle" doc:"rectangle, disc, ring, cross or diamond; or rows of text, such as [\".#.\", \"###\", \".#.\"], which give the size too"`
}

func (in ngramsIn) Check() error { return checkWindow(in.Shape, in.Height, in.Width) }

func ngrams(ctx context.Context, w *stages.Work, in ngramsIn) (imagesOut, error) {
	base := in.Images
	in.Height, in.Width = in.Shape.Size(in.Height, in.Width)
	if err := fits(base, in.Height, in.Width); err != nil {
		return imagesOut{}, err
	}
	down, across := (base.Height-in.Height)/in.Stride+1, (base.Width-in.Width)/in.Stride+1
	if in.SkipLast {
		down--
		across--
		if down == 0 || across == 0 {
			return imagesOut{}, stages.BadSetting("skip_last",
				"skip_last leaves no window of %d×%d in images of %d×%d; remove it, or use a smaller window or stride",
				in.Height, in.Width, base.Height, base.Width)
		}
	}
	if base.Windows() != nil { // a view cannot be the base of another
		var err error
		base, err = copyRectangle(ctx, w, base, rectangle{0, 0, base.Height, base.Width}, nil)
		if err != nil {
			return imagesOut{}, err
		}
	}
	windows := stages.Windows{Base: base, Stride: in.Stride, Down: down, Across: across}
	return imagesOut{stages.NewView(windows, in.Height, in.Width).WithMask(in.Shape.Mask(in.Height, in.Width))}, nil
}
