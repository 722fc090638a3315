package symmetry

import (
	"context"
	"math"
	"slices"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/region"
)

// Shifts measures how far translation holds.
var Shifts = stages.Define("shifts",
	"Compares the patterns at one place in the images with those at each offset from it.", shifts)

type shiftsIn struct {
	Images *stages.Images `xp:"images" doc:"whole images, after bucket"`
	Height int            `xp:"height" default:"3" min:"1" doc:"the rows of the patch"`
	Width  int            `xp:"width" default:"3" min:"1" doc:"the columns of the patch"`
	Radius int            `xp:"radius" default:"4" min:"0" doc:"the largest offset in each direction; offsets that leave the image are left out"`
	Top    *int           `xp:"top" min:"1" doc:"the first row of the patch that the others are compared with; by default it is in the middle"`
	Left   *int           `xp:"left" min:"1" doc:"the first column of that patch; by default it is in the middle"`
	Seed   int            `xp:"seed" default:"1" min:"0" doc:"decides the two halves that measure the noise"`
}

type shiftRow struct {
	Down       int     `xp:"down"`
	Right      int     `xp:"right"`
	Distance   float64 `xp:"distance"`
	Divergence float64 `xp:"divergence"`
}

type shiftsOut struct {
	Shifts stages.Rows[shiftRow] `xp:"shifts" doc:"each offset, row by row, with its Jensen–Shannon divergence in bits"`
	Noise  float64               `xp:"noise" doc:"the divergence between two random halves of the images at the place itself, which sampling alone gives"`
	Figure *stages.Figure        `xp:"figure" doc:"a map of the divergences"`
}

// reach is where a patch begins along one axis, and the places that it is moved to, all from 0.
type reach struct{ home, first, places int }

func (in shiftsIn) reachAlong(axis, sizeSetting, startSetting string, image, patch int, start *int) (reach, error) {
	last := image - patch
	if last < 0 {
		return reach{}, stages.BadSetting(sizeSetting, "a patch of %d×%d does not fit in images of %d×%d", in.Height,
			in.Width, in.Images.Height, in.Images.Width)
	}
	home := last / 2
	if start != nil {
		home = *start - 1
		if home > last {
			return reach{}, stages.BadSetting(startSetting,
				"a patch that begins at %s %d leaves the images; %s can be at most %d", axis, *start, startSetting,
				last+1)
		}
	}
	before, after := min(in.Radius, home), min(in.Radius, last-home)
	return reach{home, home - before, before + 1 + after}, nil
}

func shifts(ctx context.Context, w *stages.Work, in shiftsIn) (out shiftsOut, err error) {
	if err := checkSample(in.Images); err != nil {
		return out, err
	}
	if err := region.NeedRectangles("images", in.Images); err != nil {
		return out, err
	}
	rows, err := in.reachAlong("row", "height", "top", in.Images.Height, in.Height, in.Top)
	if err != nil {
		return out, err
	}
	columns, err := in.reachAlong("column", "width", "left", in.Images.Width, in.Width, in.Left)
	if err != nil {
		return out, err
	}
	p := placeCounter{
		in.Images,
		newLayout(newOutline(in.Height, in.Width, nil), in.Images.Levels),
		halves(in.Images.Count, in.Seed),
	}
	bytes := p.bytesPerPlace() * float64(1+min(w.Threads(), rows.places)*columns.places)
	if err := w.Reserve(ctx, "counting the patterns", bytes); err != nil {
		return out, err
	}
	out.Shifts, err = stages.Make[shiftRow](ctx, w, "the table of offsets", rows.places, columns.places)
	if err != nil {
		return out, err
	}
	home := p.countRow(ctx, rows.home, columns.home, 1)[0]
	largest := make([]divergence, rows.places)
	err = w.Each(ctx, rows.places, 1, func(_, r, _ int) error {
		for c, there := range p.countRow(ctx, rows.first+r, columns.first, columns.places) {
			down, right := rows.first+r-rows.home, columns.first+c-columns.home
			distance := math.Sqrt(float64(down*down + right*right))
			d := between(home, there, in.Images.Count)
			out.Shifts[r*columns.places+c] = shiftRow{down, right, distance, d.bits()}
			largest[r] = max(largest[r], d)
		}
		return nil
	})
	if err != nil {
		return out, err
	}
	noise := home.noise()
	out.Noise = noise.bits()
	if len(out.Shifts) > 1 && noise.swamps(slices.Max(largest)) {
		w.Note("patterns repeat too seldom for these divergences to tell much: sampling noise alone gives %.3g; "+
			"use more images, a smaller patch or fewer levels", out.Noise)
	}
	out.Figure, err = drawShifts(out.Shifts, columns.places, out.Noise)
	return out, err
}

// placeCounter tallies the patterns at fixed places, over all images.
type placeCounter struct {
	images *stages.Images
	layout
	half []uint8
}

func (p placeCounter) bytesPerPlace() float64 {
	possible := math.Pow(2, float64(p.bits()))
	slots := len(newTally(p.layout, p.images.Count).slots)
	return min(possible, float64(p.images.Count))*p.bytesPerPattern() + 4*float64(slots)
}

// countRow returns a tally for each of a row of neighbouring places. They are incomplete if ctx ends.
func (p placeCounter) countRow(ctx context.Context, top, left, places int) []*tally {
	tallies := make([]*tally, places)
	for i := range tallies {
		tallies[i] = newTally(p.layout, p.images.Count)
	}
	var buffer []uint8
	keys := make([]uint64, places*p.words)
	for image := 0; image < p.images.Count && ctx.Err() == nil; image++ {
		pixels := p.images.ReadBytes(&buffer, image, image+1)[top*p.images.Width+left:]
		p.scan(keys, pixels, grid{1, places, 1, p.images.Width}, func() {
			for i, t := range tallies {
				t.add(keys[i*p.words:][:p.words], p.half[image])
			}
		})
	}
	return tallies
}
