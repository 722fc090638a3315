package activebasis

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/slice"
	"github.com/xp/xp/stages/stagetest"
)

func TestFilterTaps(t *testing.T) {
	for _, scale := range []float64{0.7, 1} {
		s := usual
		s.Scale = scale
		for _, want := range expected[[][5]float64](t, fmt.Sprint("taps_scale_", scale)) {
			g := newGabor(s, int(want[0]))
			if tap := g.tap(int(want[1]), int(want[2])); math.Abs(g.cosine[tap]-want[3]) > 1e-6 ||
				math.Abs(g.sine[tap]-want[4]) > 1e-6 {
				t.Errorf("scale %v: got %v and %v, want %v", scale, g.cosine[tap], g.sine[tap], want)
			}
		}
	}
}

func TestMovesRoundAsTheAuthorsDo(t *testing.T) {
	all := newMoves(grid{15, span{0, 9}, span{0, 9}}, 3, 0)
	for key, want := range expected[map[string][][2]int](t, "moves_b3") {
		k, err := strconv.Atoi(key)
		stagetest.Must(t, err)
		same(t, "orientation "+key, each(all[k].steps, func(p place) [2]int { return [2]int{p.Y, p.X} }), want)
	}
}

func TestInhibition(t *testing.T) {
	for _, want := range expected[[][5]float64](t, "overlap") {
		overlap, g, err := newOverlapFinder(usual, newGabors(usual)).overlaps(t.Context(), int(want[0]))
		stagetest.Must(t, err)
		near(t, fmt.Sprint("overlap ", want), []float64{overlap[g.index(int(want[2]), int(want[3]), int(want[1]))]},
			want[4:])
	}
	footprints, err := newFootprints(t.Context(), stages.NewWork(2), usual)
	stagetest.Must(t, err)
	same(t, "places blocked", each(footprints, func(p footprint) (count int) {
		for _, r := range p {
			count += r.dx.len()
		}
		return count
	}), expected[[]int](t, "blocked_count_by_orientation"))
}

func TestMaps(t *testing.T) {
	image := digits(t, 1)
	s := usual
	s.TemplateShift = 2 // so that peaks are kept beyond the interior
	l := learnerOf(t, correlation, s, image)
	interior := l.grid(0)
	for _, want := range expected[[]struct {
		At           [3]int
		Energy, Sum1 float64
		Window20     float64 `json:"sum1_L20"`
		Window10     float64 `json:"sum1_L10"`
		Peak         float64 `json:"max1_correlation"`
	}](t, "maps_image0") {
		y, x, k := want.At[0], want.At[1], want.At[2]
		got := []float64{0, 0, 0, 0, l.feature(l.peaks[l.peaksAt(y, x, k)]), 0}
		for i, window := range []int{0, 20, 10} {
			s.Window = window
			_, err := eachEnergies(t.Context(), stages.NewWork(1), s, image, []int{0}, func(_, _ int, e energies) {
				got[5] = sum(e.values) / float64(len(e.values))
				if interior.holds(y, x) {
					got[0] = e.values[interior.index(y, x, k)]
					got[1+i] = normalized(got[0], e.factors[interior.index(y, x, 0)])
				}
			})
			stagetest.Must(t, err)
		}
		near(
			t,
			fmt.Sprint("maps at ", want.At),
			got,
			[]float64{
				want.Energy,
				want.Sum1,
				want.Window20,
				want.Window10,
				want.Peak,
				expected[float64](t, "mean_energy_image0"),
			},
		)
	}
}

func TestTilts(t *testing.T) {
	table := newTilts(naturalBackground)
	for _, want := range expected[[][]float64](t, "default_q_table") {
		got := table[int(math.Round(10*want[0]))]
		near(t, "the tilt", []float64{got.weight, got.mean, got.logZ}, want)
	}
	same(t, "below the table", table.withMean(0.1), table[0])
	same(t, "above the table", table.withMean(saturation), table[49])
}

type expectedSketch struct {
	Images             []int
	Elements           [][3]int
	Mean, Weight, LogZ []float64
	Moved              [][3]int  `json:"moved_in_image15_while_learning"`
	Scores             []float64 `json:"scores_images_0_to_4"`
	ShiftedScores      []float64 `json:"scores_images_0_to_4_R2"`
}

func TestSharedSketch(t *testing.T) {
	images, sevens := digits(t, 53), expected[expectedSketch](t, "sevens").Images
	alike := []float64{1, 1, 1, 1, 1}
	for _, c := range []struct {
		key, mode string
		weights   []float64 // of the sevens; nil traces image 0
	}{
		{"single_image0", correlation, nil},
		{"sevens", correlation, alike},
		{"sevens_weights_3_1_1_1_0.5", correlation, []float64{3, 1, 1, 1, 0.5}},
		{"sevens_likelihood", likelihood, alike},
	} {
		t.Run(c.key, func(t *testing.T) {
			want, l := expected[expectedSketch](t, c.key), learnerOf(t, c.mode, usual, images)
			elements, err := l.trace(t.Context(), 0)
			if c.weights != nil {
				elements, err = l.learn(t.Context(),
					each(slice.UpTo(5), func(i int) member { return member{match{Image: sevens[i]}, c.weights[i]} }))
			}
			stagetest.Must(t, err)
			same(t, "elements", each(elements, element.triple), want.Elements)
			near(t, "means", each(elements, func(e element) float64 { return e.Mean }), want.Mean)
			near(t, "weights", each(elements, func(e element) float64 { return e.Weight }), want.Weight)
			if want.LogZ != nil {
				near(t, "log Z", each(elements, func(e element) float64 { return e.LogZ }), want.LogZ)
			}
			for shift, scores := range map[int][]float64{0: want.Scores, 2: want.ShiftedScores} {
				if s := usual; scores != nil {
					s.TemplateShift = shift
					matches, err := learnerOf(t, c.mode, s, digits(t, 5)).score(t.Context(), elements)
					stagetest.Must(t, err)
					near(t, fmt.Sprint("scores with template shift ", shift),
						each(matches, func(m match) float64 { return m.Score }), scores)
				}
			}
			values := slices.Clone(l.of(15))
			for i, moved := range want.Moved {
				to, _ := l.moves[elements[i].K].best(values, l.layout, elements[i].place)
				same(t, "the move", to.triple(), moved)
				l.footprints[to.K].erase(values, l.layout, to.Y, to.X, l.nothing)
			}
		})
	}
}

func TestBars(t *testing.T) {
	// At scale 0.7 a bar reaches 1.05 pixels from its axis, within a disc of radius 8.
	m := model{Mode: likelihood, Settings: usual, Height: 30, Width: 30}
	m.Orientations = 2
	bars := []bar{{place{10, 12, 0}, 4}, {place{12, 2, 1}, 1}, {place{12, 12, 1}, 1}}
	for mode, weaker := range map[string]uint8{likelihood: 128, correlation: 191} {
		m.Mode = mode
		pixels := m.drawBars(newGabors(m.Settings), bars)
		for at, want := range map[[2]int]uint8{
			{10, 12}: 0, {10, 20}: 0, {10, 21}: 255, {9, 19}: 0, {9, 20}: 255, {8, 16}: 255,
			{20, 12}: weaker, {19, 13}: weaker, {19, 14}: 255, {12, 1}: weaker, {12, 0}: 255,
		} {
			same(t, fmt.Sprint(mode, " at ", at), pixels[at[0]*m.Width+at[1]], want)
		}
	}
	same(t, "the darkest pixel without bars", slices.Min(m.drawBars(nil, nil)), 255)
}
