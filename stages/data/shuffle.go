package data

import (
	"context"
	"errors"
	"math"
	"math/bits"
	"slices"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/kernel"
	"github.com/xp/xp/stages/internal/random"
)

// Shuffle is the stage `shuffle`.
var Shuffle = stages.Define("shuffle", "Shuffles each pixel across the images, or each column of a table, on its own, "+
	"which keeps its histogram and removes all dependence.", shuffle)

type shuffleIn struct {
	Images *stages.Images `xp:"images,optional" doc:"what to shuffle; the labels are shuffled too"`
	Table  *stages.Table  `xp:"table,optional" doc:"instead of images"`
	Seed   int            `xp:"seed" default:"1" min:"0" max:"2147483646" doc:"decides the orders"`
}

type shuffleOut struct {
	Images *stages.Images `xp:"images" doc:"the shuffled images, if it was given images"`
	Table  *stages.Table  `xp:"table" doc:"the shuffled table, if it was given one"`
}

func (in shuffleIn) Declare() ([]stages.Output, error) {
	switch {
	case in.Images == nil && in.Table == nil:
		return nil, errors.New("shuffle needs `images` or a `table`")
	case in.Images != nil && in.Table != nil:
		return nil, stages.BadSetting("table", "shuffle takes `images` or a `table`, not both")
	case in.Table != nil:
		return []stages.Output{{Name: "images"}}, nil
	}
	return []stages.Output{{Name: "table"}}, nil
}

func shuffle(ctx context.Context, w *stages.Work, in shuffleIn) (out shuffleOut, err error) {
	switch {
	case in.Table != nil:
		out.Table, err = shuffleTable(ctx, w, in.Table, in.Seed)
	case in.Images.IsFloat():
		out.Images, err = shufflePixels[float64](ctx, w, in.Images, in.Seed)
	default:
		out.Images, err = shufflePixels[uint8](ctx, w, in.Images, in.Seed)
	}
	return out, err
}

// newReciprocals returns what [permute] needs for so many items.
func newReciprocals(ctx context.Context, w *stages.Work, count int) ([]uint64, error) {
	count = min(count, mostCachedItems)
	reciprocals, err := stages.Make[uint64](ctx, w, "shuffling", count)
	if err != nil {
		return nil, err
	}
	return reciprocals, w.Each(ctx, count, batchOf(1), func(_, from, to int) error {
		for i := from; i < to; i++ {
			reciprocals[i] = math.MaxUint64/uint64(i+1) + 1
		}
		return nil
	})
}

// shufflePixels lays each pixel's values side by side first, so that its random swaps stay in the processor's cache.
func shufflePixels[P stages.Pixel](
	ctx context.Context, w *stages.Work, images *stages.Images, seed int,
) (*stages.Images, error) {
	count, size := images.Count, images.Size()
	pixels, err := newPixels[P](ctx, w, images.Shape)
	if err != nil {
		return nil, err
	}
	byPixel, err := stages.Make[P](ctx, w, "shuffling", size, count)
	if err != nil {
		return nil, err
	}
	reciprocals, err := newReciprocals(ctx, w, count)
	if err != nil {
		return nil, err
	}
	if err := layByPixel(ctx, w, byPixel, images); err != nil {
		return nil, err
	}
	// One stream serves the labels, whether or not there are any, and then each pixel.
	stream, drawsEach := random.NewAdditive(seed), max(0, count-1)
	var labels stages.Labels
	// Task 0 shuffles the labels, and task t shuffles pixel t − 1.
	err = w.Each(ctx, 1+size, batchOf(count/4), func(_, from, to int) error {
		if from == 0 {
			labels = shuffleLabels(images.Labels(), stream, reciprocals)
			from++
		}
		stream := stream.After(from * drawsEach)
		for task := from; task < to; task++ {
			pixel := task - 1
			permute(byPixel[pixel*count:(pixel+1)*count], &stream, reciprocals)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	err = w.Each(ctx, count, max(tile, batchOf(size)), func(_, from, to int) error {
		transpose(pixels[from*size:], size, byPixel[from:], count, size, to-from)
		return nil
	})
	shuffled := stages.NewImages(images.Shape, pixels).WithLabels(labels, nil)
	return shuffled.WithMask(images.Mask()).WithSigned(images.IsSigned()), err
}

func shuffleLabels(labels stages.Labels, stream random.Additive, reciprocals []uint64) stages.Labels {
	labels.Codes = slices.Clone(labels.Codes)
	permute(labels.Codes, &stream, reciprocals)
	return labels
}

// layByPixel writes the images' first pixels side by side, then their second ones, and so on.
func layByPixel[P stages.Pixel](ctx context.Context, w *stages.Work, byPixel []P, images *stages.Images) error {
	count, size, view := images.Count, images.Size(), images.Windows()
	if view == nil || view.Stride > 1 {
		buffers := make([][]P, w.Threads())
		return w.Each(ctx, count, max(tile, batchOf(size)), func(worker, from, to int) error {
			transpose(byPixel[from:], count, stages.Read(images, &buffers[worker], from, to), size, to-from, size)
			return nil
		})
	}
	// One pixel of all the windows of an image is itself a window of that image.
	base, each := view.Base, view.Down*view.Across
	inside := images.Mask().Pixels(size)
	return w.Each(ctx, base.Count, batchOf(base.Size()), func(_, from, to int) error {
		source := stages.Read[P](base, nil, from, to)
		for _, pixel := range inside {
			corner := pixel/images.Width*base.Width + pixel%images.Width
			for i := range to - from {
				dst := byPixel[pixel*count+(from+i)*each:][:each]
				copyWindow(dst, source[i*base.Size()+corner:], view.Across, base.Width)
			}
		}
		return nil
	})
}

// permute swaps item i with item draw mod (i + 1), from the last i down to 1. Below mostCachedItems,
// reciprocals[i] is ⌈2⁶⁴ / (i + 1)⌉, which gives that remainder by two multiplications (Lemire, Kaser and Kurz, 2019).
func permute[T any](items []T, stream *random.Additive, reciprocals []uint64) {
	var buffer [1024]uint32
	for i := len(items) - 1; i > 0; {
		draws := buffer[:min(i, len(buffer))]
		stream.Fill(draws)
		if i < mostCachedItems {
			for _, draw := range draws {
				j, _ := bits.Mul64(reciprocals[i]*uint64(draw), uint64(i+1))
				items[i], items[j] = items[j], items[i]
				i--
			}
			continue
		}
		swapFar(items[:i+1], draws)
		i -= len(draws)
	}
}

// swapFar does the swaps of [permute] for the last items, one for each draw, and overwrites the draws.
// Each swap would wait for memory, so its item is asked for two groups of swaps ahead. For the same reason,
// dividing is quicker here than loading a reciprocal.
func swapFar[T any](items []T, draws []uint32) {
	const group = 32
	const ahead = 2 * group
	last := len(items) - 1
	for from := 0; from < len(draws)+ahead; from += group {
		places := draws[min(from, len(draws)):min(from+group, len(draws))]
		for k, draw := range places {
			places[k] = draw % uint32(last-from-k+1)
		}
		kernel.Prefetch(items, places)
		for k := max(0, from-ahead); k < min(from-ahead+group, len(draws)); k++ {
			i, j := last-k, draws[k]
			items[i], items[j] = items[j], items[i]
		}
	}
}

// mostCachedItems is about how many items and their reciprocals the processor's last cache holds.
const mostCachedItems = 1 << 21
