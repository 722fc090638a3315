package data

import (
	"context"
	"math"
	"slices"
	"sort"

	"github.com/xp/xp/stages"
)

// distribution is the different values of some pixels in rising order, with how many pixels lie below each.
type distribution struct {
	values []float64
	below  []int
	count  int
}

func (d *distribution) add(value float64, count int) {
	if len(d.values) == 0 || d.values[len(d.values)-1] != value {
		d.values = append(d.values, value)
		d.below = append(d.below, d.count)
	}
	d.count += count
}

// quantileEdges returns the edges that come nearest to making equal shares. Equal values cannot be parted, so each edge
// lies half way between two different ones. Where all are equal, no edge is ever reached.
func (d distribution) quantileEdges(levels int) []float64 {
	if len(d.values) < 2 {
		return slices.Repeat([]float64{math.Inf(1)}, levels-1)
	}
	cuts := d.below[1:] // cut i lies after value i
	edges := make([]float64, levels-1)
	for k := range edges {
		// Counts are multiplied by levels, to stay whole.
		wanted := (k + 1) * d.count
		cut := sort.Search(len(cuts), func(i int) bool { return cuts[i]*levels >= wanted })
		if cut == len(cuts) || cut > 0 && wanted-cuts[cut-1]*levels < cuts[cut]*levels-wanted {
			cut--
		}
		lower, upper := d.values[cut], d.values[cut+1]
		edges[k] = max(lower/2+upper/2, math.Nextafter(lower, upper))
	}
	return edges
}

// byteCounts says how often each byte occurs.
type byteCounts [256]int

func (c *byteCounts) distribution() (d distribution) {
	for value, count := range c {
		if count > 0 {
			d.add(float64(value), count)
		}
	}
	return d
}

// eachImage shows visit every image in turn, with its index.
func eachImage[P stages.Pixel](images *stages.Images, visit func(i int, image []P)) {
	var buffer []P
	size := images.Size()
	for from := 0; from < images.Count; from += batchOf(size) {
		to := min(from+batchOf(size), images.Count)
		batch := stages.Read(images, &buffer, from, to)
		for i := from; i < to; i++ {
			visit(i, batch[(i-from)*size:][:size])
		}
	}
}

// groupEdges returns the quantile edges of each group of pixels, over all images. The groups are equally large.
func groupEdges(
	ctx context.Context, w *stages.Work, images *stages.Images, groups [][]int, levels int,
) ([][]float64, error) {
	gather := byteDistributions
	if images.IsFloat() {
		gather = floatDistributions
	}
	distributionOfGroup, err := gather(ctx, w, images, groups, levels)
	if err != nil {
		return nil, err
	}
	edges := make([][]float64, len(groups))
	err = w.Each(ctx, len(groups), 1, func(_, g, _ int) error {
		edges[g] = distributionOfGroup(g).quantileEdges(levels)
		return nil
	})
	return edges, err
}

func byteDistributions(
	ctx context.Context, w *stages.Work, images *stages.Images, groups [][]int, _ int,
) (func(g int) distribution, error) {
	counts, err := stages.Make[byteCounts](ctx, w, "the quantiles", len(groups))
	if err != nil {
		return nil, err
	}
	eachImage(images, func(_ int, image []uint8) {
		for g, group := range groups {
			own := &counts[g]
			for _, pixel := range group {
				own[image[pixel]]++
			}
		}
	})
	return func(g int) distribution { return counts[g].distribution() }, nil
}

func floatDistributions(
	ctx context.Context, w *stages.Work, images *stages.Images, groups [][]int, levels int,
) (func(g int) distribution, error) {
	each := len(groups[0])
	values, err := stages.Make[float64](ctx, w, "the quantiles", len(groups), images.Count, each)
	if err != nil {
		return nil, err
	}
	eachImage(images, func(i int, image []float64) {
		for g, group := range groups {
			own := values[(g*images.Count+i)*each:]
			for k, pixel := range group {
				own[k] = image[pixel]
			}
		}
	})
	inGroup := images.Count * each
	return func(g int) distribution { return distributionOf(values[g*inGroup:][:inGroup], levels) }, nil
}

func bucketByQuantiles(
	ctx context.Context, w *stages.Work, images, like *stages.Images, levels int,
) (*stages.Images, error) {
	edges, err := groupEdges(ctx, w, like, [][]int{like.Mask().Pixels(like.Size())}, levels)
	if err != nil {
		return nil, err
	}
	if different := len(slices.Compact(slices.Clone(edges[0]))); different < levels-1 {
		w.Note("so many pixels are equal that at most %d of the %d levels occur", different+1, levels)
	}
	return bucketByEdges(ctx, w, images, edges[0])
}

func bucketByPixelQuantiles(
	ctx context.Context, w *stages.Work, images, like *stages.Images, levels int,
) (*stages.Images, error) {
	size := images.Size()
	inside := images.Mask().Pixels(size)
	edges, err := groupEdges(ctx, w, like, slices.Collect(slices.Chunk(inside, 1)), levels)
	if err != nil {
		return nil, err
	}
	shape := images.Shape
	shape.Levels = levels
	return transform(ctx, w, images, shape, func() func(dst []uint8, src []float64) {
		return func(dst []uint8, src []float64) {
			for start := 0; start < len(src); start += size {
				for k, pixel := range inside {
					dst[start+pixel] = levelOf(src[start+pixel], edges[k])
				}
			}
		}
	})
}

// evenEdges divides the range of signed images, which have no black or white to go by, into equal parts.
func evenEdges(images *stages.Images, levels int) []float64 {
	low, high := math.Inf(1), math.Inf(-1)
	inside := images.Mask().Pixels(images.Size())
	eachImage(images, func(_ int, image []float64) {
		for _, pixel := range inside {
			low = min(low, image[pixel])
			high = max(high, image[pixel])
		}
	})
	edges := slices.Repeat([]float64{math.Inf(1)}, levels-1)
	if low < high {
		for k := range edges {
			edges[k] = low + (high-low)*float64(k+1)/float64(levels)
		}
	}
	return edges
}
