package activebasis

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/data"
	"github.com/xp/xp/stages/internal/testimages"
	"github.com/xp/xp/stages/stagetest"
	"github.com/xp/xp/stages/symmetry"
)

func resize(t stagetest.T, images *stages.Images, height, width int) *stages.Images {
	return stagetest.Prepare(t, data.Resize, images, map[string]any{"height": height, "width": width, "fit": "stretch"})
}

// plainBoxes scores every box of one image an element at a time, from the features that learning uses.
func plainBoxes(t stagetest.T, in detectIn, image *stages.Images) (boxes []detectionRow) {
	m := in.Templates.model
	all := newSearch(in).sought
	for _, scale := range in.Scales {
		height, width := int(math.Round(scale*float64(image.Height))), int(math.Round(scale*float64(image.Width)))
		if height < m.Height || width < m.Width {
			continue
		}
		l := learnerOf(t, m.Mode, m.Settings, resize(t, image, height, width))
		back := func(length, of, scaled int) int {
			return int(math.Round(float64(of) / float64(scaled) * float64(length)))
		}
		for y := range height - m.Height + 1 {
			for x := range width - m.Width + 1 {
				b := detectionRow{
					Scale:  scale,
					Score:  math.Inf(-1),
					Height: back(m.Height, image.Height, height),
					Width:  back(m.Width, image.Width, width),
				}
				b.Top = 1 + min(back(y, image.Height, height), image.Height-b.Height)
				b.Left = 1 + min(back(x, image.Width, width), image.Width-b.Width)
				for _, sought := range all {
					b.Score = max(b.Score, sum(each(sought.elements, func(e element) float64 {
						_, peak := l.moves[e.K].best(l.of(0), l.layout, place{y + e.Y, x + e.X, e.K})
						return e.Weight*l.feature(peak) - e.LogZ
					})))
				}
				boxes = append(boxes, b)
			}
		}
	}
	return boxes
}

func overlapOf(a, b detectionRow) float64 {
	height := max(0, min(a.Top+a.Height, b.Top+b.Height)-max(a.Top, b.Top))
	width := max(0, min(a.Left+a.Width, b.Left+b.Width)-max(a.Left, b.Left))
	return float64(height*width) / float64(a.Height*a.Width+b.Height*b.Width-height*width)
}

// Near ties may fall either way, so this follows the detector, and holds each of its choices against every box that is
// left.
func TestDetectionsAgreeWithPlainOnes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, examples := smallCase(t)
		learned := stagetest.Run(t, localTemplates,
			localIn{Images: examples, Mode: drawMode(t), Settings: s, Neighbors: 1})
		image := resize(t, examples.One(0), examples.Height+rapid.IntRange(0, 6).Draw(t, "taller"), examples.Width+3)
		in := detectIn{
			Templates: learned.Templates, Images: image, Scales: []float64{0.9, 1, 1.3},
			Flip: rapid.Bool().Draw(t, "flip"),
			Top:  4, Overlap: rapid.SampledFrom([]float64{0, 0.51, 0.77}).Draw(t, "overlap"), Show: 1,
		}
		out := stagetest.Run(t, detect, in)
		left := plainBoxes(t, in, image)
		byScore := func(a, b detectionRow) int { return cmp.Compare(a.Score, b.Score) }
		for _, got := range out.Detections {
			itself := slices.DeleteFunc(slices.Clone(left),
				func(b detectionRow) bool { return b.Scale != got.Scale || overlapOf(b, got) < 1 })
			if len(itself) == 0 {
				t.Fatalf("%v is no box that is left", got)
			}
			best := []float64{slices.MaxFunc(left, byScore).Score, slices.MaxFunc(itself, byScore).Score}
			near(t, "the best score, and that of the box", []float64{got.Score / 10, got.Score / 10},
				[]float64{best[0] / 10, best[1] / 10})
			left = slices.DeleteFunc(left, func(b detectionRow) bool { return overlapOf(b, got) > in.Overlap })
		}
		if out.Count < in.Top && len(left) > 0 {
			t.Fatalf("it stopped at %d boxes, with %d left", out.Count, len(left))
		}
		if highest := slices.Max(out.Maps.ReadFloats(nil, 0, 1)); highest > out.Detections[0].Score {
			t.Fatalf("the map reaches %v, above the best box's %v", highest, out.Detections[0].Score)
		}
	})
}

func TestTemplatesByLabelAreThoseOfEachLabelAlone(t *testing.T) {
	images := digits(t, 60)
	in := templateIn{Images: images, ByLabel: true, Mode: likelihood, Settings: usual}
	all := stagetest.Run(t, learnTemplate, in).Templates
	var sevens []any
	for i := range images.Count {
		if images.Label(i) == 7 {
			sevens = append(sevens, i)
		}
	}
	in.Images, in.ByLabel = stagetest.Prepare(t, data.Select, images, map[string]any{"indices": sevens}), false
	alone := stagetest.Run(t, learnTemplate, in).Templates
	same(t, "the label", all.label(7), 7)
	same(t, "the elements", all.list[7].Elements, alone.list[0].Elements)
	same(t, "the total", all.list[7].total(), alone.list[0].total())
}

// The scene is large enough for the threads to share it, and gives the same as a thread alone.
func TestDetectFindsAMirroredObjectAtItsScale(t *testing.T) {
	three := resized(t, testimages.MNIST(t, "train"), 7, 1, 60, 60)
	templates := stagetest.Run(t, learnTemplate,
		templateIn{Images: three, Mode: correlation, Settings: usual}).Templates
	object := stagetest.Prepare(t, symmetry.Permute, resize(t, three, 120, 120),
		map[string]any{"order": "flip left-right"})
	scene, err := stagetest.Call(t, data.Scenes, map[string]any{
		"images": object, "clutter": resized(t, testimages.MNIST(t, "train"), 0, 5, 40, 40), "height": 310,
		"width": 330, "pieces": 4, "seed": 1,
	})
	stagetest.Must(t, err)
	in := detectIn{
		Templates: templates,
		Images:    scene["images"].(*stages.Images),
		Scales:    []float64{1, 0.5},
		Flip:      true,
		Top:       3,
		Overlap:   0.3,
	}
	found := stagetest.Run(t, detect, in).Detections
	truth := scene["places"].(*stages.Table).Row(0)
	want := detectionRow{Top: truth["top"].(int), Left: truth["left"].(int), Height: 120, Width: 120}
	if best := found[0]; !best.Flipped || best.Scale != 0.5 || overlapOf(best, want) < 0.9 {
		t.Errorf("got %+v, want the mirrored template at %+v", best, want)
	}

	d := newSearch(in).newDetector(alone(t.Context()), 1)
	single, err := d.searchImage(in.Images, false)
	stagetest.Must(t, err)
	same(t, "the scores", each(found, func(r detectionRow) float64 { return r.Score }),
		each(single.finds, func(f find) float64 { return float64(f.score) }))
}

func TestDetectInPicturesOfMixedSizes(t *testing.T) {
	examples := digits(t, 3)
	templates := stagetest.Run(t, learnTemplate,
		templateIn{Images: examples, Mode: likelihood, Settings: usual}).Templates
	var pixels []float64
	var sizes []stages.Extent
	for i, side := range []int{90, 30, 70} {
		sizes = append(sizes, stages.Extent{Height: side, Width: side + 5, Offset: len(pixels)})
		pixels = append(pixels, resize(t, examples.One(i), side, side+5).ReadFloats(nil, 0, 1)...)
	}
	pictures := stages.NewMixedImages(256, sizes, pixels)
	in := detectIn{Templates: templates, Images: pictures, Scales: []float64{1}, Top: 1, Show: 3}
	all := stagetest.Run(t, detect, in)
	in.Images = pictures.One(2)
	last := stagetest.Run(t, detect, in)
	last.Detections[0].Image = 2
	same(t, "the images with a box", each(all.Detections, func(r detectionRow) int { return r.Image }), []int{0, 2})
	same(t, "the last box", all.Detections[1], last.Detections[0])
	same(t, "the last map", all.Maps.One(2).ReadFloats(nil, 0, 1), last.Maps.ReadFloats(nil, 0, 1))
}

func TestAppliedScoresAreThoseOfLearning(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, images := smallCase(t)
		learned := stagetest.Run(t, localTemplates,
			localIn{Images: images, Mode: drawMode(t), Settings: s, Neighbors: 1, Iterations: 1}).Templates
		scores, err := learned.Apply(t.Context(), stages.NewWork(2), images)
		stagetest.Must(t, err)
		for n := range learned.list {
			for image, want := range learned.scoresOf(n) {
				same(t, "a score", scores.At(image, n), float64(want))
			}
		}
	})
}

func BenchmarkDetect(b *testing.B) {
	s := usual
	s.Elements = 40
	examples := resized(b, testimages.MNIST(b, "train"), 0, 5, 100, 100)
	templates := stagetest.Run(b, learnTemplate, templateIn{Images: examples, Mode: likelihood, Settings: s}).Templates
	picture := resized(b, testimages.MNIST(b, "train"), 0, 1, 512, 512)
	in := detectIn{
		Templates: templates,
		Images:    picture,
		Scales:    []float64{0.7, 0.85, 1, 1.2, 1.4},
		Top:       3,
		Overlap:   0.3,
		Show:      1,
	}
	for b.Loop() {
		stagetest.Run(b, detect, in)
	}
}
