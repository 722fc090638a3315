package data

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/xp/xp/stages"
)

// Select is the stage `select`.
var Select = stages.Define("select",
	"Keeps some of the images: it applies where, sort_by, skip, every and take in this order, or else indices.",
	selectImages)

type selectIn struct {
	Images  *stages.Images                      `xp:"images,mixed" doc:"what to choose from"`
	Where   stages.Expr[stages.ImageRow, bool]  `xp:"where,optional" doc:"keeps the images for which this is true; it sees index, label, name, pixel(row, column), and a region's image, top and left"`
	SortBy  []stages.Expr[stages.ImageRow, any] `xp:"sort_by,optional" doc:"a key or a list of keys, smallest first, which see what where does; ties keep their order"`
	Skip    int                                 `xp:"skip" default:"0" min:"0" doc:"leaves out this many at the start"`
	Every   int                                 `xp:"every" default:"1" min:"1" doc:"keeps one in this many, from the first on"`
	Take    *int                                `xp:"take" min:"0" doc:"keeps at most this many: the first, or a random choice with seed"`
	Seed    *int                                `xp:"seed" min:"0" doc:"makes take choose at random; the chosen images keep their order"`
	Indices []int                               `xp:"indices,optional" min:"0" doc:"instead of the other settings: the images to keep, counted from 0, in this order"`
}

func (in selectIn) Check() error {
	chooses := in.Where.Given() || len(in.SortBy) > 0 || in.Skip > 0 || in.Every > 1 || in.Take != nil || in.Seed != nil
	switch {
	case in.Indices != nil && chooses:
		return stages.BadSetting("indices",
			"indices cannot be combined with where, sort_by, skip, every, take or seed; use a second select")
	case in.Seed != nil && in.Take == nil:
		return stages.BadSetting("seed", "seed needs `take`, the number of images to choose at random")
	}
	return nil
}

func selectImages(ctx context.Context, w *stages.Work, in selectIn) (imagesOut, error) {
	positions := in.Indices
	if i := slices.IndexFunc(positions, func(p int) bool { return p >= in.Images.Count }); i >= 0 {
		return imagesOut{}, stages.BadSetting("indices", "there is no image %d among %d, which count from 0",
			positions[i], in.Images.Count)
	}
	if positions == nil {
		kept, err := in.choose(ctx, w)
		if err != nil {
			return imagesOut{}, err
		}
		if len(in.SortBy) == 0 && kept.count == in.Images.Count {
			return imagesOut{in.Images}, nil
		}
		positions, err = kept.positions(ctx, w)
		if err != nil {
			return imagesOut{}, err
		}
	}
	if in.Images.IsFloat() {
		return result(pickImages[float64](ctx, w, in.Images, positions))
	}
	return result(pickImages[uint8](ctx, w, in.Images, positions))
}

// selection is count items of a list of positions, a step apart. A nil list stands for 0, 1, 2, …,
// so that a few of a view's many millions of images cost only their own number.
type selection struct {
	list               []int
	first, step, count int
}

func selectionOf(list []int) selection { return selection{list, 0, 1, len(list)} }

func (s selection) at(i int) int {
	i = s.first + i*s.step
	if s.list != nil {
		return s.list[i]
	}
	return i
}

func (s selection) positions(ctx context.Context, w *stages.Work) ([]int, error) {
	if s.list != nil && s.step == 1 && s.count > 0 {
		return s.list[s.first:][:s.count], nil
	}
	positions, err := stages.Make[int](ctx, w, "the selection", s.count)
	for i := range positions {
		positions[i] = s.at(i)
	}
	return positions, err
}

func (in selectIn) choose(ctx context.Context, w *stages.Work) (kept selection, err error) {
	kept = selection{step: 1, count: in.Images.Count}
	enough := math.Inf(1) // how many of the first images can reach the result
	if in.Take != nil && in.Seed == nil {
		enough = float64(in.Skip) + float64(*in.Take)*float64(in.Every)
	}
	if in.Where.Given() {
		enoughMatches := enough
		if len(in.SortBy) > 0 {
			enoughMatches = math.Inf(1)
		}
		kept, err = filter(ctx, w, in.Images, in.Where, enoughMatches)
		if err != nil {
			return kept, err
		}
	}
	if len(in.SortBy) > 0 {
		kept, err = sortBy(ctx, w, in.Images, kept, in.SortBy, enough)
		if err != nil {
			return kept, err
		}
	}
	if kept.count > in.Skip {
		kept = selection{kept.list, in.Skip, in.Every, (kept.count-in.Skip-1)/in.Every + 1}
	} else {
		kept.count = 0
	}
	switch {
	case in.Take == nil && kept.count == 0 && in.Images.Count > 0:
		w.Note("nothing is selected from %s", stages.Counted(in.Images.Count, "image"))
	case in.Take == nil:
	case *in.Take > kept.count:
		w.Note("take is %d, but it has only %s to take", *in.Take, stages.Counted(kept.count, "image"))
	case in.Seed == nil:
		kept.count = *in.Take
	default:
		return sample(ctx, w, kept, *in.Take, *in.Seed)
	}
	return kept, nil
}

// sample chooses take items at random, in their order. A larger take with the same seed holds the smaller one.
func sample(ctx context.Context, w *stages.Work, from selection, take, seed int) (selection, error) {
	if err := w.Reserve(ctx, "the selection", 8*float64(take)+float64(from.count)/8); err != nil {
		return selection{}, err
	}
	generator, chosen := rand.New(rand.NewPCG(uint64(seed), 0)), make([]uint64, from.count/64+1)
	list := make([]int, 0, take)
	for len(list) < take {
		if i := generator.IntN(from.count); chosen[i/64]&(1<<(i%64)) == 0 {
			chosen[i/64] |= 1 << (i % 64)
			list = append(list, i)
		}
	}
	slices.Sort(list)
	for k, i := range list {
		list[k] = from.at(i)
	}
	return selectionOf(list), nil
}

func pickImages[P stages.Pixel](
	ctx context.Context, w *stages.Work, images *stages.Images, positions []int,
) (*stages.Images, error) {
	if images.Mixed() && len(positions) > 0 {
		return pickMixed[P](ctx, w, images, positions)
	}
	shape := images.Shape
	shape.Count = len(positions)
	shape.Height, shape.Width = max(1, shape.Height), max(1, shape.Width) // none of mixed sizes still need a size
	pixels, err := newPixels[P](ctx, w, shape)
	if err != nil {
		return nil, err
	}
	base := newCursor(images).Base
	labels := base.Labels()
	var codes []int32
	if len(labels.Codes) > 0 {
		codes, err = stages.Make[int32](ctx, w, "the images' labels", shape.Count)
		if err != nil {
			return nil, err
		}
	}
	var places stages.Places
	if images.IsCut() {
		places, err = newPlaces(ctx, w, shape.Count)
		if err != nil {
			return nil, err
		}
	}
	var names []string
	if len(base.Names()) > 0 {
		names = make([]string, shape.Count)
	}
	err = w.Each(ctx, shape.Count, batchOf(shape.Size()), func(_, from, to int) error {
		at, size := newCursor(images), shape.Size()
		source := basePixels[P](at)
		for i := from; i < to; i++ {
			at.moveTo(positions[i])
			copyWindow(pixels[i*size:][:size], source[at.offset:], shape.Width, base.Width)
			if codes != nil {
				codes[i] = labels.Codes[at.image]
			}
			if names != nil {
				names[i] = base.Name(at.image)
			}
			if places != nil {
				places.Set(i, at.place())
			}
		}
		stages.ClearOutside(pixels[from*size:to*size], images.Mask())
		return nil
	})
	if err != nil {
		return nil, err
	}
	picked := stages.NewImages(shape, pixels).WithLabels(stages.Labels{Codes: codes, Words: labels.Words}, names)
	return picked.WithMask(images.Mask()).WithSigned(images.IsSigned()).WithPlaces(places), nil
}

// pickMixed is pickImages for images that each have their own size.
func pickMixed[P stages.Pixel](
	ctx context.Context, w *stages.Work, images *stages.Images, positions []int,
) (*stages.Images, error) {
	sizes := make([]stages.Extent, len(positions))
	total := 0
	for i, position := range positions {
		own := images.One(position)
		sizes[i] = stages.Extent{Height: own.Height, Width: own.Width, Offset: total}
		total += own.Size()
	}
	pixels, err := stages.Make[P](ctx, w, stages.Counted(len(positions), "image"), total)
	if err != nil {
		return nil, err
	}
	for i, position := range positions {
		copy(pixels[sizes[i].Offset:], stages.Read[P](images.One(position), nil, 0, 1))
	}
	first := sizes[0]
	picked := stages.NewMixedImages(images.Levels, sizes, pixels)
	differs := func(e stages.Extent) bool { return e.Height != first.Height || e.Width != first.Width }
	if !slices.ContainsFunc(sizes, differs) {
		shape := stages.Shape{Count: len(sizes), Height: first.Height, Width: first.Width, Levels: images.Levels}
		picked = stages.NewImages(shape, pixels)
	}
	return picked.WithLabels(images.PickLabels(positions)).WithSigned(images.IsSigned()), nil
}
