package symmetry

import (
	"context"
	"math/rand/v2"

	"github.com/xp/xp/stages"
)

// checkBucketed refuses images whose patterns would hardly ever repeat.
func checkBucketed(images *stages.Images) error {
	if images.IsFloat() || images.Levels == 256 {
		return stages.BadSetting("images", "these images were never bucketed, so hardly any pattern would repeat; "+
			"pass them through bucket first, with a few levels")
	}
	return nil
}

// checkSample refuses images that give no frequencies to compare.
func checkSample(images *stages.Images) error {
	if images.Count == 0 {
		return stages.BadSetting("images", "there are no images, so there are no patterns to compare")
	}
	return checkBucketed(images)
}

// Each use of a seed has a stream of its own.
const (
	halvesStream = iota
	ordersStream
)

// halves puts each of n things in half 0 or half 1, with every even split equally likely.
func halves(n, seed int) []uint8 {
	random := rand.New(rand.NewPCG(uint64(seed), halvesStream))
	half, wanted := make([]uint8, n), n/2
	for i := range half {
		if random.IntN(n-i) < wanted {
			half[i] = 1
			wanted--
		}
	}
	return half
}

// sample is patches as units that go into one half whole. Windows of one image overlap, so they are one unit: split
// between the halves, they would hide most of the noise. With too few images for that, each window is a unit.
type sample struct {
	pixels []uint8
	units  int
	places grid               // of one unit's patches
	start  func(unit int) int // in pixels
}

const fewestImagesToHalve = 20

func sampleOf(images *stages.Images) sample {
	base, v := images, images.Windows()
	if v == nil {
		v = &stages.Windows{Stride: 1, Down: 1, Across: 1}
	} else {
		base = v.Base
	}
	pixels := base.ReadBytes(nil, 0, base.Count)
	if base.Count >= fewestImagesToHalve {
		return sample{
			pixels,
			base.Count,
			grid{v.Down, v.Across, v.Stride, base.Width},
			func(image int) int { return image * base.Size() },
		}
	}
	return sample{pixels, images.Count, grid{1, 1, 1, base.Width}, func(window int) int {
		image, place := window/(v.Down*v.Across), window%(v.Down*v.Across)
		return image*base.Size() + (place/v.Across*base.Width+place%v.Across)*v.Stride
	}}
}

// countPatterns tallies bucketed patches. The patterns' numbers depend on the threads, so no output may.
func countPatterns(ctx context.Context, w *stages.Work, images *stages.Images, seed int) (*tally, error) {
	l := newLayout(outlineOf(images), images.Levels)
	s := sampleOf(images)
	half := halves(s.units, seed)
	if suitsSmallCounter(l, s.places, images.Count) {
		return s.countSmall(ctx, w, l, half)
	}
	tallies := make([]*tally, w.Threads())
	err := w.Each(ctx, s.units, s.unitsInBlock(l), func(worker, from, to int) error {
		if tallies[worker] == nil {
			tallies[worker] = newTally(l, images.Count)
		}
		t, keys := tallies[worker], make([]uint64, s.places.across*l.words)
		before := t.patterns()
		for unit := from; unit < to; unit++ {
			l.scan(keys, s.pixels[s.start(unit):], s.places, func() { t.add(keys, half[unit]) })
		}
		// How many patterns there are shows only as they are counted. Merging takes as much again.
		return w.Reserve(ctx, "counting the patterns", 2*float64(t.patterns()-before)*l.bytesPerPattern())
	})
	if err != nil {
		return nil, err
	}
	var all *tally
	for _, t := range tallies {
		if all == nil {
			all = t
		} else if t != nil {
			all.merge(t)
		}
	}
	if all == nil {
		all = newTally(l, 0)
	}
	return all, nil
}

func (s sample) unitsInBlock(l layout) int {
	const pixelsInBlock = 1 << 19
	return pixelsInBlock / (s.places.down * s.places.across * l.size())
}

// countSmall is countPatterns for windows that suit a [smallCounter].
func (s sample) countSmall(ctx context.Context, w *stages.Work, l layout, half []uint8) (*tally, error) {
	bytesPerKey := float64(16*w.Threads()) + l.bytesPerPattern()
	if err := w.Reserve(ctx, "counting the patterns", float64(int(1)<<l.bits())*bytesPerKey); err != nil {
		return nil, err
	}
	counters := make([]*smallCounter, w.Threads())
	err := w.Each(ctx, s.units, s.unitsInBlock(l), func(worker, from, to int) error {
		if counters[worker] == nil {
			counters[worker] = newSmallCounter(l, s.places)
		}
		for unit := from; unit < to; unit++ {
			counters[worker].add(s.pixels[s.start(unit):], half[unit])
		}
		return nil
	})
	all := newTally(l, s.units*s.places.down*s.places.across)
	for _, counter := range counters {
		if counter != nil {
			counter.addTo(all)
		}
	}
	return all, err
}
