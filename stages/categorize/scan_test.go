package categorize

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/testimages"
	"github.com/xp/xp/stages/stagetest"
)

// drawScan draws three images, which may be a view, and some prototypes that fit them with room to spare.
func drawScan(t *rapid.T) (images, prototypes *stages.Images) {
	height, width := rapid.IntRange(1, 8).Draw(t, "height"), rapid.IntRange(1, 8).Draw(t, "width")
	prototypes = stagetest.Run(t, categorize, categorizeIn{drawImages(t, 80, height, width), 0.9}).Prototypes
	if prototypes.Count == 0 {
		t.Skip("blank patches")
	}
	height, width = height+rapid.IntRange(1, 6).Draw(t, "more rows"), width+rapid.IntRange(1, 6).Draw(t, "more columns")
	if rapid.Bool().Draw(t, "view") {
		return windowsOf(drawImages(t, 1, height+2, width), height, width, false), prototypes
	}
	return drawImages(t, 3, height, width), prototypes
}

// eachWindow calls use with the few best prototypes of each window of one image.
func eachWindow(
	image []float64, shape stages.Shape, prototypes *stages.Images, skipLast bool, few int,
	use func(top, left int, m match),
) {
	shape.Count = 1
	windows := windowsOf(stages.NewImages(shape, image), prototypes.Height, prototypes.Width, skipLast)
	for place, window := range rowsOf(windows) {
		for _, m := range plainBest(window, rowsOf(prototypes), few) {
			use(place/windows.Windows().Across, place%windows.Windows().Across, m)
		}
	}
}

func TestPhiEqualsThePlainMethod(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		images, prototypes := drawScan(r)
		skipLast := rapid.Bool().Draw(r, "skip_last")
		got := rowsOf(stagetest.Run(r, phi, phiIn{images, prototypes, skipLast, false}).Images)
		for n, image := range rowsOf(images) {
			canvas := make([]float64, len(image))
			eachWindow(image, images.Shape, prototypes, skipLast, 1, func(top, left int, m match) {
				for row := range prototypes.Height {
					for column := range prototypes.Width {
						ink := 255 - prototypes.At(m.k, row, column)
						canvas[(top+row)*images.Width+left+column] -= m.similarity * ink
					}
				}
			})
			low, high := floats.Min(canvas), floats.Max(canvas)
			for i, value := range canvas {
				want := 255 * (value - low) / (high - low)
				if high-low < 1e-10 || floats.Min(image) == floats.Max(image) {
					want = 255
				}
				if math.Abs(got[n][i]-want) > 0.5+1e-5 {
					r.Fatalf("image %d, pixel %d: got %v, want %v", n, i, got[n][i], want)
				}
			}
		}
	})
}

func TestEncodeEqualsThePlainMethod(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		images, prototypes := drawScan(r)
		down, across := images.Height-prototypes.Height+1, images.Width-prototypes.Width+1
		in := encodeIn{
			images,
			prototypes,
			Counting{rapid.IntRange(1, min(down, across)).Draw(r, "grid"), rapid.Bool().Draw(r, "soft"), 3, false},
		}
		features := stagetest.Run(r, encode, in).Features
		for n, image := range rowsOf(images) {
			want := make([]float64, in.Grid*in.Grid*prototypes.Count)
			few := 1
			if in.Soft {
				few = in.Few
			}
			eachWindow(image, images.Shape, prototypes, false, few, func(top, left int, m match) {
				if !in.Soft {
					m.similarity = 1
				}
				want[(top*in.Grid/down*in.Grid+left*in.Grid/across)*prototypes.Count+m.k] += m.similarity
			})
			for c := range want {
				want[c] = math.Log(1 + want[c])
			}
			if got := features.Row(new([]float64), n); !floats.EqualApprox(got, want, 1e-6) {
				r.Fatalf("image %d: got %v, want %v", n, got, want)
			}
		}
	})
}

func TestBlendSharesWindowsByNearness(t *testing.T) {
	// Of four positions and two parts, the inner ones lie a quarter of the way from one centre to the other.
	dots := imagesOf(4, 4, 1, 0, 0, 0, 0, 0, 9, 0, 0, 0, 0, 0, 0, 5, 0, 0)
	in := encodeIn{Images: dots, Prototypes: imagesOf(1, 1, 1), Counting: Counting{Grid: 2, Blend: true}}
	got := stagetest.Run(t, encode, in).Features.Singles
	for part, count := range []float64{1 + 0.75*0.25, 0.75 * 0.75, 0.25*0.25 + 0.75, 0.25*0.75 + 0.25} {
		if math.Abs(float64(got[part])-math.Log(1+count)) > 1e-6 {
			t.Errorf("part %d: got %v, want ln(1 + %v)", part, got[part], count)
		}
	}
}

func TestScansKeepLabels(t *testing.T) {
	images := imagesOf(1, 2, 255, 9, 9, 255).WithLabels(
		stages.Labels{Codes: []int32{1, 0}, Words: []string{"a", "b"}},
		[]string{"x.png", "y.png"},
	)
	redrawn := stagetest.Run(t, phi, phiIn{Images: images, Prototypes: images}).Images
	features := stagetest.Run(t, encode,
		encodeIn{Images: images, Prototypes: images, Counting: Counting{Grid: 1}}).Features
	if redrawn.Label(0) != "b" || redrawn.Name(1) != "y.png" || features.Labels.Cell(1) != "a" {
		t.Errorf("got %v, %v and %v", redrawn.Labels(), redrawn.Names(), features.Labels)
	}
}

func TestSignedFeaturesMatchWhetherOrNotAnyWasNegative(t *testing.T) {
	rows := func(values ...float64) *stages.Array {
		return &stages.Array{Rows: len(values) / 3, Columns: 3, Doubles: values}
	}
	prototypes := stagetest.Run(t, categorize, categorizeIn{rows(5, 1, 0, 0, 2, 7), 0.9}).Prototypes
	soft := Counting{Grid: 1, Soft: true, Few: 2}
	alone := stagetest.Run(t, encode, encodeIn{rows(4, 2, 1), prototypes, soft}).Features
	batch := stagetest.Run(t, encode, encodeIn{rows(4, 2, 1, -3, 1, 6), prototypes, soft}).Features
	if !slices.Equal(alone.Singles, batch.Singles[:2]) || alone.Singles[0] <= alone.Singles[1] {
		t.Errorf("alone it gives %v, and beside a negative row %v", alone.Singles, batch.Singles[:2])
	}
	// The second row has shares of 0.1 and 0.6 in common with the second prototype.
	if got, want := float64(batch.Singles[3]), math.Log1p(0.7); math.Abs(got-want) > 1e-6 {
		t.Errorf("the negative row gives %v, not %v", got, want)
	}
}

func TestPrototypesWithTheirSignsApartMatchNoPictures(t *testing.T) {
	signed := &stages.Array{Rows: 1, Columns: 2, Doubles: []float64{1, -1}}
	prototypes := stagetest.Run(t, categorize, categorizeIn{signed, 0.9}).Prototypes
	picture := imagesOf(2, 2, 255, 0, 255, 255)
	refuses(t, encode, encodeIn{picture, prototypes, Counting{Grid: 1}}, "learned from 1×2 images with negative")
	refuses(t, phi, phiIn{Images: picture, Prototypes: prototypes}, "leave normalize out")
}

func TestPhiGivesWhiteForNothing(t *testing.T) {
	stroke := imagesOf(1, 2, 255, 0)
	for name, in := range map[string]phiIn{
		"constant images": {imagesOf(1, 3, 0, 0, 0, 90, 90, 90), stroke, false, true},
		"a flat canvas":   {imagesOf(1, 3, 255, 0, 255), imagesOf(1, 1, 7), false, true},
		"one pixel":       {imagesOf(1, 1, 3), imagesOf(1, 1, 7), false, true},
		"no images":       {imagesOf(1, 3), stroke, false, true},
	} {
		got := stagetest.Run(t, phi, in).Images
		allWhite := slices.Repeat([]uint8{255}, in.Images.Count*in.Images.Size())
		if pixels := got.ReadBytes(nil, 0, got.Count); !slices.Equal(pixels, allWhite) {
			t.Errorf("%s: got %v", name, pixels)
		}
	}
}

func TestPhiMindsTheBackground(t *testing.T) {
	datasets := map[string]func(testing.TB, string) *stages.Images{
		"digits":  testimages.MNIST,
		"clothes": testimages.Fashion,
	}
	for name, load := range datasets {
		t.Run(name, func(t *testing.T) {
			light := load(t, "train")
			dark := inverted(light, 0, 20, 0)
			refuses(t, phi, phiIn{light, dark, false, true}, "`invert`")
			for _, size := range []int{3, 5, 10} { // small windows give many dark prototypes, rightly
				w := stages.NewWork(2)
				windows := windowsOf(dark, size, size, false)
				prototypes := stagetest.Run(t, categorize, categorizeIn{windows, 0.8}).Prototypes
				if _, err := phi(t.Context(), w, phiIn{dark, prototypes, false, true}); err != nil ||
					len(w.Notes()) > 0 {
					t.Errorf("%d×%[1]d: got the error %v and the notes %q", size, err, w.Notes())
				}
			}
		})
	}
	dark := inverted(testimages.MNIST(t, "train"), 0, 20, 0)
	prototypes := stagetest.Run(t, categorize,
		categorizeIn{windowsOf(inverted(dark, 0, 20, 0), 10, 10, false), 0.6}).Prototypes
	notes(t, phi, phiIn{dark, prototypes, false, true}, "no prototype is mostly white")
}

func TestScansRefuse(t *testing.T) {
	image, dot := imagesOf(2, 2, 9, 8, 7, 6), imagesOf(1, 1, 5)
	refuses(t, phi, phiIn{Images: image, Prototypes: imagesOf(1, 1)}, "there are no prototypes")
	refuses(t, phi, phiIn{Images: dot, Prototypes: image}, "prototypes of 2×2 do not fit in images of 1×1")
	refuses(t, phi, phiIn{Images: image, Prototypes: image, SkipLast: true}, "skip_last leaves no window")
	refuses(t, encode, encodeIn{Images: image, Prototypes: imagesOf(1, 1, 5, 0), Counting: Counting{Grid: 1}},
		"prototype 1 is all zero")
	refuses(t, encode, encodeIn{Images: image, Prototypes: dot, Counting: Counting{Grid: math.MaxInt}}, "use at most 2")
	digits := testimages.MNIST(t, "train")
	refuses(
		t,
		encode,
		encodeIn{
			Images:     digits,
			Prototypes: imagesOf(1, 1, slices.Repeat([]uint8{1}, 1000)...),
			Counting:   Counting{Grid: 28},
		},
		"the features would need",
	)
}
