package search

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func named(name string) objective {
	return tunedOn[slices.IndexFunc(tunedOn, func(o objective) bool { return o.name == name })]
}

func sameSettings(a, b []Trial) bool {
	return slices.EqualFunc(a, b, func(a, b Trial) bool { return slices.Equal(a.Values, b.Values) })
}

// The bounds are the medians of Optuna 4.8's default sampler after 100 trials.
func TestHalfTheTrialsBeatOptuna(t *testing.T) {
	bounds := map[string]float64{"branin": 0.0208, "rosenbrock": 4.27, "training": 0.0023, "flaky": 0.028}
	for name, bound := range bounds {
		o := named(name)
		var outcomes []float64
		for seed := range 5 {
			outcomes = append(outcomes, o.outcome(o.search(seed, 50, 1)))
		}
		if median(outcomes) >= bound {
			t.Errorf("%s: the median of %v is not below %v", name, outcomes, bound)
		}
	}
}

func TestASearchDependsOnItsSeedAndResultsAlone(t *testing.T) {
	o := named("flaky")
	first := o.search(1, 30, 2)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(7))
	if longer := o.search(1, 35, 2); !sameSettings(first, longer[:30]) {
		t.Error("a longer search on more threads began differently")
	}
	if other := o.search(2, 1, 2); sameSettings(first[:1], other) {
		t.Error("another seed began with the same setting")
	}
}

// Rounding hides most differences in the last bits, so this looks beneath it, at sizes where gonum uses threads.
func TestALargeModelHasTheSameBitsEachTime(t *testing.T) {
	o := named("flaky")
	trials := o.searchAtRandom(1, 400)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var scores []float64
	for _, threads := range []int{1, 2, 5, 8} {
		runtime.GOMAXPROCS(threads)
		m, _ := newModel(o.space, trials)
		scores = append(scores, m.acquisition(randomPosition(o.space, stream(2, 0))))
	}
	if slices.Min(scores) != slices.Max(scores) {
		t.Errorf("the scores differ: %x", scores)
	}
}

func TestTheLossOfARunningTrialIsNotSeen(t *testing.T) {
	o := named("branin")
	trials := o.search(1, 12, 1)
	trials[11].State = Running
	want, _ := Propose(o.space, 1, trials)
	trials[11].Loss = -100
	if got, _ := Propose(o.space, 1, trials); !slices.Equal(got, want) {
		t.Errorf("got %v, and then %v", want, got)
	}
}

func TestParallelTrialsKeepApart(t *testing.T) {
	o := named("branin")
	trials := o.search(1, 10, 1)
	for range 4 {
		values, _ := Propose(o.space, 1, trials)
		for _, running := range trials[10:] {
			if math.Hypot(values[0]-running.Values[0], values[1]-running.Values[1]) < 0.15 {
				t.Errorf("%v is within a hundredth of the range of %v, which is running", values, running.Values)
			}
		}
		trials = append(trials, Trial{Values: values, State: Running})
	}
}

func TestALossThatIsNoNumberIsAFailure(t *testing.T) {
	o := named("branin")
	trials := o.search(1, 12, 1)
	trials[9].State = Failed
	want, _ := Propose(o.space, 1, trials)
	for _, loss := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
		trials[9] = Trial{Values: trials[9].Values, Loss: loss}
		if got, _ := Propose(o.space, 1, trials); !slices.Equal(got, want) {
			t.Errorf("after a loss of %v: got %v, want %v", loss, got, want)
		}
	}
}

func TestARegionThatFailsIsAvoided(t *testing.T) {
	// Nothing but the failures speaks against the upper half of x[1].
	o := objective{space: box(3, 0, 1), loss: func(x []float64) float64 {
		if x[1] > 0.5 {
			return math.NaN()
		}
		return square(x[0]-0.3) + square(x[2]-0.6)
	}}
	late := o.search(1, 50, 1)[20:]
	if failures := len(slices.DeleteFunc(late, Trial.succeeded)); failures > 5 {
		t.Errorf("%d of the last 30 trials failed, where chance would fail 15", failures)
	}
}

func TestEveryThirdProposalLeavesTheBestSetting(t *testing.T) {
	o := objective{space: Space{uniform(0, 1), integer(4, 4)}}
	o.loss = func(x []float64) float64 { return square(x[0] - 0.3) }
	trials := o.search(1, 30, 1)
	for i := 15; i < len(trials); i++ {
		if far := math.Abs(trials[i].Values[0]-0.3) > 0.2; far != (i%3 == 0) {
			t.Errorf("trial %d is at %v, and the best setting at 0.3", i, trials[i].Values[0])
		}
	}
}

func TestTheEndsOfRangesAreReachedIfTheyAreBest(t *testing.T) {
	o := objective{space: Space{uniform(0, 1), uniform(0, 1), logUniform(1, 100), integer(1, 50)}}
	o.loss = func(x []float64) float64 { return x[0] + (1 - x[1]) + math.Log10(x[2]) + (1 - x[3]/50) }
	for seed := range 3 {
		if got := o.outcome(o.search(seed, 30, 1)); got > 0.001 {
			t.Errorf("seed %d: the best loss is %v, but 0 in a corner", seed, got)
		}
	}
}

func TestTheUnitsOfTheLossDoNotMatter(t *testing.T) {
	o := named("branin")
	want := o.search(1, 15, 1)
	for _, unit := range []float64{0x1p-900, 0x1p900} {
		o.loss = func(x []float64) float64 { return unit * branin(x) }
		if !sameSettings(o.search(1, 15, 1), want) {
			t.Errorf("the search differs in units of %g", unit)
		}
	}
}

func TestAFiniteSpaceIsUsedUp(t *testing.T) {
	sum := func(x []float64) float64 { return x[0] + x[len(x)-1] }
	for _, c := range []struct {
		objective
		size int
	}{
		{objective{space: Space{integer(-2, 3), Among(4), integer(7, 7)}, loss: sum}, 24},
		{objective{space: Space{Among(2), integer(1, 150)}, loss: sum, crashes: 1}, 300},
		{objective{space: Space{uniform(2, 2), Among(3)}, loss: sum}, 3},
		{objective{space: Space{uniform(1, 1.00000000000003)}, loss: sum}, 4}, // values have 15 digits at most,
		{objective{space: Space{}, crashes: 1}, 1},
	} {
		if got := len(c.search(1, 1000, 1)); got != c.size {
			t.Errorf("%v gave %d settings, want %d", c.space, got, c.size)
		}
	}
}

func TestProposalsAreNewAndInTheSpaceWhateverTheResults(t *testing.T) {
	dimensions := rapid.SampledFrom(Space{
		uniform(-1, 1), uniform(1000, 1000.001), uniform(-1e300, 1e300), uniform(0.1234567, 0.7654321),
		logUniform(1e-300, 1e300), logUniform(1, 1.5), integer(-3, 3), integer(0, 1e15), integer(1, 1e15),
		Among(1), Among(5),
	})
	awkward := []float64{0, 1, math.MaxFloat64, -math.MaxFloat64, math.NaN()}
	losses := rapid.OneOf(rapid.Float64(), rapid.SampledFrom(awkward))
	states := rapid.SampledFrom([]State{Finished, Finished, Finished, Failed, Running})
	rapid.Check(t, func(t *rapid.T) {
		space := append(rapid.SliceOfN(dimensions, 0, 3).Draw(t, "space"), integer(1, 20))
		seed := rapid.Int().Draw(t, "seed")
		var trials []Trial
		for range 14 {
			values, ok := Propose(space, seed, trials)
			if !ok || wasTried(trials, values) {
				t.Fatalf("got %v, %v after %v", values, ok, trials)
			}
			for i, d := range Space(space) {
				rounded := math.Round(values[i])
				if !d.discrete() {
					rounded = d.Round(values[i])
				}
				if values[i] != rounded || values[i] < d.Low || values[i] > d.High {
					t.Fatalf("%v is no value of %v", values[i], d)
				}
			}
			trials = append(trials, Trial{values, losses.Draw(t, "loss"), states.Draw(t, "state")})
		}
	})
}

func TestRoundKeepsSixDigitsOfTheRange(t *testing.T) {
	for _, c := range []struct {
		Dimension
		value, want float64
	}{
		{uniform(0, 1), 0.123456789, 0.123457},
		{logUniform(1e-6, 1), 1.23456789e-5, 1.23457e-5},
		{uniform(1000, 1001), 1000.123456789, 1000.12346},
		{uniform(0, 0.9999999), 0.9999998, 0.9999999},
	} {
		if got := c.Round(c.value); got != c.want {
			t.Errorf("%v in %v: got %v, want %v", c.value, c.Dimension, got, c.want)
		}
	}
}

// BenchmarkPropose times one proposal in six dimensions. Failures cost more, as they need a second process.
func BenchmarkPropose(b *testing.B) {
	for _, o := range []objective{named("hartmann"), named("flaky")} {
		for _, count := range []int{50, 100, 1000} {
			b.Run(fmt.Sprint(o.name, "/", count), func(b *testing.B) {
				trials := o.searchAtRandom(1, count)
				for b.Loop() {
					Propose(o.space, 1, trials)
				}
			})
		}
	}
}
