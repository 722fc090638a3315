package density

import (
	"context"
	"math/rand/v2"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/kernel"
	"github.com/xp/xp/stages/internal/matrix"
	"github.com/xp/xp/stages/internal/slice"
)

// sample holds the patches for the many passes of a Laplace fit: whitened, so that float32 is precise enough, shuffled,
// and without the blank ones. Its methods take a matrix W of the whitened patches, which stands for M = W·basis.
type sample struct {
	work  *stages.Work
	basis square
	x     matrix.Matrix[float32]
	share float64 // of the patches that are not blank

	stride  int       // the pixels, rounded up to whole panels
	weights []float32 // Wᵀ, packed
	parts   []part
	chunks  []chunk // by worker
}

// part holds the sums over some of the patches.
type part struct {
	size, gap float64
	products  []float32
}

// chunk is room for the codes of as many patches as stay in the processor's caches.
type chunk struct{ codes, slopes []float32 }

const chunkRows = 96

func newSample(
	ctx context.Context, w *stages.Work, p patches, m moments, whitening square, random *rand.Rand,
) (*sample, error) {
	count, size, width := m.filledCount(), p.Size(), kernel.PanelWidth[float32]()
	s := &sample{
		work:   w,
		basis:  clone(whitening),
		share:  float64(count) / float64(p.Count),
		stride: ceilDivide(size, width) * width,
	}
	// Processors differ in the last bits of an eigenvector, and a fit magnifies any difference. Rounding removes them.
	for i, value := range s.basis.Data {
		s.basis.Data[i] = float64(float32(value))
	}
	bytes := 4*float64(count)*float64(size+2) + 4*mostParts*float64(size*s.stride)
	if err := w.Reserve(ctx, "the patches", bytes); err != nil {
		return nil, err
	}
	s.x, s.weights = matrix.New[float32](count, size), make([]float32, size*s.stride)
	s.parts, s.chunks = make([]part, mostParts), make([]chunk, w.Threads())

	places, next := make([][]int, mostParts), random.Perm(count)
	for i, filled := range m.filled {
		places[i], next = next[:filled], next[filled:]
	}
	return s, p.each(ctx, w, func(b *batch) error {
		white, err := b.encode(ctx, s.basis)
		for i, place := range places[b.part][:white.Rows] {
			row := s.x.Row(place)
			for j, value := range white.Row(i) {
				row[j] = float32(value)
			}
		}
		places[b.part] = places[b.part][white.Rows:]
		return err
	})
}

// statistic is a matrix of means that a pass can gather. ρ(z) is |z|, with its corner rounded where |z| is below the
// smoothing.
type statistic int

const (
	nothing    statistic = iota
	slopes               // mean ρ′(zᵢ)·zⱼ
	curvatures           // mean ρ″(zᵢ)·zⱼ²
)

// barelySmoothed is just enough smoothing for a code of 0 to have the sign 0, in spite of rounding.
const barelySmoothed = 0x1p-14

// means is the outcome of a pass.
type means struct {
	magnitude float64 // mean Σ |zᵢ|
	smoothed  float64 // mean Σ ρ(zᵢ), but for a constant
	statistic square
}

// all passes over every patch.
func (s *sample) all(ctx context.Context, w square, smoothing float64, gather statistic) (means, error) {
	return s.pass(ctx, w, smoothing, gather, 0, s.x.Rows)
}

// pass estimates the means over all patches from count of them. smoothing is a power of two, so that dividing by it is
// exact.
func (s *sample) pass(
	ctx context.Context, w square, smoothing float64, gather statistic, first, count int,
) (means, error) {
	size, width := w.Rows, kernel.PanelWidth[float32]()
	for i := range size {
		column := s.weights[i/width*width*size+i%width:]
		for k, value := range w.Row(i) {
			column[k*width] = float32(value / smoothing)
		}
	}
	const worthAThread = 2 << 20 // multiplications
	partRows := chunkRows * ceilDivide(max(ceilDivide(count, mostParts), worthAThread/len(s.weights)), chunkRows)
	err := s.work.Each(ctx, count, partRows, func(worker, from, to int) error {
		sums, room := &s.parts[from/partRows], &s.chunks[worker]
		if room.codes == nil {
			*room = chunk{make([]float32, chunkRows*s.stride), make([]float32, chunkRows*s.stride)}
		}
		*sums = part{products: slice.Resize(sums.products, len(s.weights))}
		clear(sums.products)
		for ; from < to && ctx.Err() == nil; from += chunkRows {
			s.addChunk(sums, room, gather, first+from, min(chunkRows, to-from))
		}
		return nil
	})
	if err != nil {
		return means{}, err
	}

	result, weight := means{statistic: zeros(size)}, smoothing*s.share/float64(count)
	for _, sums := range s.parts[:ceilDivide(count, partRows)] {
		result.magnitude += sums.size
		result.smoothed += sums.size + float64(sums.gap/2)
		for i := range size {
			row := result.statistic.Row(i)
			for j, product := range sums.products[i*s.stride:][:size] {
				row[j] += float64(product)
			}
		}
	}
	result.magnitude, result.smoothed = float64(result.magnitude*weight), float64(result.smoothed*weight)
	scale(result.statistic.Data, weight)
	return result, nil
}

// addChunk adds some patches to the sums. Its codes are in units of the smoothing.
func (s *sample) addChunk(sums *part, room *chunk, gather statistic, first, count int) {
	type factor = kernel.Factor[float32]
	size, width := s.x.Columns, kernel.PanelWidth[float32]()
	codes, slopes := room.codes[:count*s.stride], room.slopes[:count*s.stride]
	kernel.Product(
		kernel.Set,
		codes,
		s.stride,
		factor{
			Data: s.x.Data[first*size:],
			Next: size,
			Step: 1,
		},
		factor{Data: s.weights, Next: width * size, Step: width},
		count,
		s.stride/width,
		size,
	)
	magnitude, gap := kernel.Clamp(slopes, codes)
	sums.size, sums.gap = sums.size+magnitude, sums.gap+gap-float64(count*(s.stride-size))
	switch gather {
	case nothing:
		return
	case curvatures:
		for i, code := range codes {
			squared, curvature := code*code, float32(0)
			if squared < 1 {
				curvature = 1
			}
			codes[i], slopes[i] = squared, curvature
		}
	}
	kernel.Product(kernel.Add, sums.products, s.stride,
		factor{Data: slopes, Next: 1, Step: s.stride}, factor{Data: codes, Next: width, Step: s.stride},
		size, s.stride/width, count)
}

// ascent returns the relative gradient, I − mean ρ′(z)·zᵀ: a small change of W by E·W raises L by its dot product with
// E.
// It takes over the statistic of a pass that gathered slopes.
func (m means) ascent() square {
	scale(m.statistic.Data, -1)
	for i := range m.statistic.Rows {
		m.statistic.Row(i)[i]++
	}
	return m.statistic
}
