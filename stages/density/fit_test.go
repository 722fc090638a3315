package density

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/kernel"
	"github.com/xp/xp/stages/stagetest"
)

// objectives returns both priors' objectives for the images, and the sample behind Laplace's.
func objectives(t *testing.T, images *stages.Images) (map[prior]objective, *sample) {
	p, w := patches{Images: images}, stages.NewWork(2)
	m, err := p.moments(t.Context(), w)
	stagetest.Must(t, err)
	whiten, err := whitening(t.Context(), p, m)
	stagetest.Must(t, err)
	s, err := newSample(t.Context(), w, p, m, whiten, rand.New(rand.NewPCG(1, 1)))
	stagetest.Must(t, err)
	measure, err := laplaceObjective(s)
	stagetest.Must(t, err)
	return map[prior]objective{normal: normalObjective(m.second), laplace: measure}, s
}

func TestGradientAgainstFiniteDifferences(t *testing.T) {
	const size, nudge = 5, 1e-6
	images := painted(700, size, speckle)
	measures, _ := objectives(t, images)
	encoder := normal.draw(rand.New(rand.NewPCG(7, 8)), size, size)
	decoder, err := inverse(encoder)
	stagetest.Must(t, err)
	for p, measure := range measures {
		logLikelihood, ascent, err := measure(t.Context(), encoder)
		stagetest.Must(t, err)
		wantNear(t, string(p)+" L", logLikelihood, plainLikelihood(images, p, encoder, nil), 1e-5)
		for i, slope := range times(ascent, decoder.T()).Data {
			above, below := clone(encoder), clone(encoder)
			above.Data[i] += nudge
			below.Data[i] -= nudge
			difference := plainLikelihood(images, p, above, nil) - plainLikelihood(images, p, below, nil)
			wantNear(t, string(p)+" gradient", slope, difference/(2*nudge), 1e-5)
		}
	}
}

func TestSmoothedSlopesAndCurvaturesAgainstFiniteDifferences(t *testing.T) {
	const size, smoothing, nudge = 3, 0.5, 0.01
	_, s := objectives(t, painted(3000, size, speckle))
	w := normal.draw(rand.New(rand.NewPCG(7, 8)), size, size)
	pass := func(w square, gather statistic) means {
		m, err := s.all(t.Context(), w, smoothing, gather)
		stagetest.Must(t, err)
		return m
	}
	for i := range size {
		for j := range size {
			above, below := clone(w), clone(w)
			addScaled(above.Row(i), nudge, w.Row(j))
			addScaled(below.Row(i), -nudge, w.Row(j))
			high, middle, low := pass(above, nothing).smoothed, pass(w, nothing).smoothed, pass(below, nothing).smoothed
			wantNear(t, "a slope", pass(w, slopes).statistic.At(i, j), (high-low)/(2*nudge), 1e-3)
			curvature := pass(w, curvatures).statistic.At(i, j)
			wantNear(t, "a curvature", curvature, (high-2*middle+low)/(nudge*nudge), 0.005+0.02*curvature)
		}
	}
}

func TestUnmixesLaplaceSources(t *testing.T) {
	images, mixing := mixture(20000, 9)
	out := stagetest.Run(t, density, settings(images, laplace))
	for i, entry := range inPixelOrder(times(squareOf(out.Encoder), mixing)).Data {
		wantNear(t, "an entry of M times the true G", entry, identity(9).Data[i], 0.035)
	}
	wantNear(t, "the sparsity", out.Sparsity, math.Sqrt(0.5), 0.01)
}

func TestAnnealingRecoversFromTooHighARate(t *testing.T) {
	images, _ := mixture(2000, 4)
	_, s := objectives(t, images)
	f, err := newLaplaceFit(t.Context(), s)
	stagetest.Must(t, err)
	stagetest.Must(t, f.anneal(t.Context(), rand.New(rand.NewPCG(1, 1)), annealRounds, 100))
	wantNear(t, "L after a round that was undone", f.history[1].LogLikelihood, f.history[0].LogLikelihood, 0)
	wantNear(t, "L at the end", f.history[annealRounds].LogLikelihood,
		stagetest.Run(t, density, settings(images, laplace)).LogLikelihood, 0.01)
}

func TestGradientAscentReachesTheFastResult(t *testing.T) {
	images, _ := mixture(400, 3) // whose Laplace likelihood has one maximum, but for order and signs
	for _, p := range []prior{normal, laplace} {
		in := settings(images, p)
		best := stagetest.Run(t, density, in)
		in.Method, in.Steps, in.Tolerance, in.Snapshots = "gradient", 5000, 1e-12, 4
		out := stagetest.Run(t, density, in)
		if p == normal {
			wantNear(t, "the normal prior's L", out.LogLikelihood, best.LogLikelihood, 1e-9)
			for i, entry := range out.Encoder.Doubles {
				wantNear(t, "an entry of M", entry, best.Encoder.Doubles[i], 1e-4)
			}
		} else {
			wantNear(t, "Laplace's L", out.LogLikelihood, best.LogLikelihood, 1e-3)
		}
		wantNear(t, "L at step 0", out.History[0].LogLikelihood, plainLikelihood(images, p, identity(3), nil), 1e-6)
		kept, steps := out.Snapshots.Doubles, out.Snapshots.Labels.Codes
		if len(steps) != 4*3 || !slices.IsSorted(steps) || steps[0] != 0 || int(steps[11]) != out.Steps ||
			len(out.History) != out.Steps+1 ||
			!slices.Equal(kept[:9], identity(3).Data) ||
			!slices.Equal(kept[27:], out.Encoder.Doubles) {
			t.Errorf("%s: the snapshots of steps %v do not lead from I to M at step %d", p, steps, out.Steps)
		}
	}
}

func TestSaysWhenItHasNotConverged(t *testing.T) {
	for _, method := range []string{"fast", "gradient"} {
		for steps, converges := range map[int]bool{1: false, 9: false, 10000: true} {
			images, _ := mixture(300, 2)
			in, w := settings(images, laplace), stages.NewWork(1)
			in.Method, in.Steps = method, steps
			out, err := density(t.Context(), w, in)
			stagetest.Must(t, err)
			noted := strings.Contains(strings.Join(w.Notes(), ""), "not converged")
			if out.Converged != converges || noted == converges || out.Steps > steps {
				t.Errorf("%s, at most %d steps: converged is %v after %d, with the notes %q", method, steps,
					out.Converged, out.Steps, w.Notes())
			}
		}
	}
}

// A pixel that is lit once has the best filter count/pixel, and adds a known amount to the best L of the others.
func TestRarePixel(t *testing.T) {
	const count = 30000
	lit := func(size int) *stages.Images {
		return painted(count, size, func(n int, pixels []uint8, random *rand.Rand) {
			if n > 0 {
				speckle(1, pixels[:3], random)
			} else if size > 3 {
				pixels[3] = 255
			}
		})
	}
	want := stagetest.Run(t, density, settings(lit(3), laplace)).LogLikelihood + math.Log(count) - 1 - math.Ln2
	wantNear(t, "L", stagetest.Run(t, density, settings(lit(4), laplace)).LogLikelihood, want, 0.01)
}

func TestSameBitsOnAnyPathAndThreads(t *testing.T) {
	images, _ := mixture(2500, 3)
	in := settings(images, laplace)
	in.Center, in.Test = true, images
	want := stagetest.Run(t, density, in)
	kernel.OnEachPath(func(path kernel.Path) {
		got, err := density(t.Context(), stages.NewWork(1+2*int(path)), in)
		if stagetest.Must(t, err); !reflect.DeepEqual(got, want) {
			t.Errorf("on the %v path L is %v, not %v, or another output differs", path, got.LogLikelihood,
				want.LogLikelihood)
		}
	})

	// Only large passes are shared between threads.
	in = settings(painted(30000, 20, speckle), laplace)
	in.Method, in.Steps = "gradient", 3
	got, err := density(t.Context(), stages.NewWork(1), in)
	if stagetest.Must(t, err); !reflect.DeepEqual(got, stagetest.Run(t, density, in)) {
		t.Error("one thread and two give different outputs")
	}
}
