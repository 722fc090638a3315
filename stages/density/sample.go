package density

import (
	"context"
	"math"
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
	if err := w.Reserve(ctx, "the patches", 8*float64(count)+4*mostParts*float64(size*s.stride)); err != nil {
		return nil, err
	}
	x, err := stages.Make[float32](ctx, w, "the patches", count, size)
	if err != nil {
		return nil, err
	}
	s.x = matrix.Of(x, count, size)
	s.weights = make([]float32, size*s.stride)
	s.parts = make([]part, mostParts)
	s.chunks = make([]chunk, w.Threads())

	shuffled := random.Perm(count)
	places := make([][]int, mostParts) // for the patches of each part
	for i, filled := range m.filled {
		places[i] = shuffled[:filled]
		shuffled = shuffled[filled:]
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
	result := means{statistic: zeros(w.Rows)}
	err := s.pass(ctx, &result, w, smoothing, gather, 0, s.x.Rows)
	return result, err
}

// pass estimates the means over all patches from count of them. smoothing is a power of two, so that dividing by it is
// exact.
func (s *sample) pass(
	ctx context.Context, result *means, w square, smoothing float64, gather statistic, first, count int,
) error {
	s.setWeights(w, 1/smoothing)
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
		return err
	}
	s.join(result, s.parts[:ceilDivide(count, partRows)], smoothing*s.share/float64(count))
	return nil
}

// setWeights packs Wᵀ, times a factor.
func (s *sample) setWeights(w square, factor float64) {
	size, width := w.Rows, kernel.PanelWidth[float32]()
	for i := range size {
		column := s.weights[i/width*width*size+i%width:]
		for k, value := range w.Row(i) {
			column[k*width] = float32(value * factor)
		}
	}
}

// join sets result to the sum of the parts, times a weight.
func (s *sample) join(result *means, parts []part, weight float64) {
	var magnitude, smoothed float64
	clear(result.statistic.Data)
	for _, sums := range parts {
		magnitude += sums.size
		smoothed += sums.size + float64(sums.gap/2)
		for i := range result.statistic.Rows {
			row := result.statistic.Row(i)
			for j, product := range sums.products[i*s.stride:][:len(row)] {
				row[j] += float64(product)
			}
		}
	}
	result.magnitude = float64(magnitude * weight)
	result.smoothed = float64(smoothed * weight)
	scale(result.statistic.Data, weight)
}

// addChunk adds some patches to the sums. Its codes are in units of the smoothing.
func (s *sample) addChunk(sums *part, room *chunk, gather statistic, first, count int) {
	type factor = kernel.Factor[float32]
	size, width := s.x.Columns, kernel.PanelWidth[float32]()
	panels := s.stride / width
	codes, slopes := room.codes[:count*s.stride], room.slopes[:count*s.stride]
	patches := factor{Data: s.x.Data[first*size:], Next: size, Step: 1}
	weights := factor{Data: s.weights, Next: width * size, Step: width}
	kernel.Product(kernel.Set, codes, s.stride, patches, weights, count, panels, size)

	magnitude, gap := kernel.Clamp(slopes, codes)
	padding := count * (s.stride - size) // each of these codes is 0, with a gap of 1
	sums.size += magnitude
	sums.gap = sums.gap + gap - float64(padding)
	switch gather {
	case nothing:
		return
	case curvatures:
		toCurvatures(slopes, codes)
	}
	left := factor{Data: slopes, Next: 1, Step: s.stride}
	right := factor{Data: codes, Next: width, Step: s.stride}
	kernel.Product(kernel.Add, sums.products, s.stride, left, right, size, panels, count)
}

// toCurvatures squares the codes, and sets each curvature to 1 in the rounded corner and to 0 elsewhere.
func toCurvatures(curvatures, codes []float32) {
	one := math.Float32bits(1)
	curvatures = curvatures[:len(codes)]
	for i, code := range codes {
		codes[i] = code * code
		// On the bits this needs no branch, which could not be predicted.
		var curvature uint32
		if math.Float32bits(code*code) < one {
			curvature = one
		}
		curvatures[i] = math.Float32frombits(curvature)
	}
}

// ascent returns the relative gradient, I − mean ρ′(z)·zᵀ: a small change of W by E·W raises L by its dot product
// with E. It takes over the statistic of a pass that gathered slopes.
func (m means) ascent() square {
	scale(m.statistic.Data, -1)
	for i := range m.statistic.Rows {
		m.statistic.Row(i)[i]++
	}
	return m.statistic
}
