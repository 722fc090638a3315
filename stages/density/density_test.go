package density

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/stats"
	"github.com/xp/xp/stages/stagetest"
)

func TestOutputsFollowTheirDefinitions(t *testing.T) {
	const size = 4
	train, test := painted(3000, size, speckle), painted(50, size, speckle)
	mean := make([]float64, size)
	for n := range train.Count {
		for i := range mean {
			mean[i] += train.At(n, 0, i) / 255 / 3000
		}
	}
	for p, codeVariance := range map[prior]float64{normal: 1, laplace: 2} {
		for _, center := range []bool{false, true} {
			mean := mean
			if !center {
				mean = make([]float64, size)
			}
			in := settings(train, p)
			in.Test, in.Center, in.Samples = test, center, 20000
			out := stagetest.Run(t, density, in)
			encoder := squareOf(out.Encoder)
			wantNear(t, "L", out.LogLikelihood, plainLikelihood(train, p, encoder, mean), 1e-10)
			wantNear(t, "the held-out L", *out.TestLogLikelihood, plainLikelihood(test, p, encoder, mean), 1e-10)
			if out.Patches.Rows != train.Count || out.Codes.Rows != train.Count || out.Generated.Rows != in.Samples {
				t.Fatalf("there are %d patches, %d codes and %d generated patches", out.Patches.Rows, out.Codes.Rows,
					out.Generated.Rows)
			}
			for i, pixel := range times(squareOf(out.Codes), squareOf(out.Decoder).T()).Data {
				wantNear(t, "a decoded pixel", pixel+mean[i%size], train.At(i/size, 0, i%size)/255, 1e-12)
				wantNear(t, "a pixel of X", out.Patches.Doubles[i], train.At(i/size, 0, i%size)/255, 0)
			}
			generated := squareOf(out.Generated)
			for i := range generated.Rows {
				addScaled(generated.Row(i), -1, mean)
			}
			codes := times(generated, encoder.T()).Data
			wantNear(t, "the variance of generated codes", dot(codes, codes)/float64(len(codes)), codeVariance, 0.05)
		}
	}
}

func TestRadius(t *testing.T) {
	pictures := zeros(6)
	for i := range 6 {
		copy(pictures.Row(i), []float64{2, 0, 0, 0, 0, -2}) // opposite corners of 2×3
	}
	wantNear(t, "the radius of two corners", radius(pictures, []int{0, 1, 2, 3, 4, 5}, 3), math.Sqrt(5)/2, 1e-12)
	wantNear(t, "the radius of a pixel", radius(identity(6), []int{0, 1, 2, 3, 4, 5}, 3), 0, 0)
}

func TestViewsFloatsAndLevelsAgree(t *testing.T) {
	base := painted(100, 6, func(_ int, pixels []uint8, random *rand.Rand) {
		for i := range pixels {
			pixels[i] = uint8(85 * random.IntN(4))
		}
	})
	view := stages.NewView(stages.Windows{Base: base, Stride: 1, Down: 1, Across: 4}, 1, 3)
	quarters, fourLevels := slices.Clone(view.ReadBytes(nil, 0, view.Count)), view.Shape
	for i := range quarters {
		quarters[i] /= 85
	}
	fourLevels.Levels = 4
	want := stagetest.Run(t, density, settings(view, laplace))
	for name, images := range map[string]*stages.Images{
		"floats":      stages.NewImages(view.Shape, view.ReadFloats(nil, 0, view.Count)),
		"four levels": stages.NewImages(fourLevels, quarters),
	} {
		if got := stagetest.Run(t, density, settings(images, laplace)); !reflect.DeepEqual(got, want) {
			t.Errorf("%s give L = %v, and a view of bytes %v, or another output differs", name, got.LogLikelihood,
				want.LogLikelihood)
		}
	}
}

func TestOnePixel(t *testing.T) {
	images := painted(1, 1, func(_ int, pixels []uint8, _ *rand.Rand) { pixels[0] = 51 })
	wantNear(t, "the normal prior's M", stagetest.Run(t, density, settings(images, normal)).Encoder.At(0, 0), 5, 1e-12)
	wantNear(t, "Laplace's M", stagetest.Run(t, density, settings(images, laplace)).Encoder.At(0, 0), 5, 1e-3)
}

func TestRefusals(t *testing.T) {
	spoiled := func(spoil func(n int, pixels []float64)) *stages.Images {
		return painted(100, 4, func(n int, pixels []float64, random *rand.Rand) {
			for i := range pixels {
				pixels[i] = 255 * random.Float64()
			}
			spoil(n, pixels)
		})
	}
	notNumbers := spoiled(func(_ int, x []float64) { x[1] = math.NaN() })
	for want, change := range map[string]func(*densityIn){
		"no maximum with fewer than 4, and images has 0": func(in *densityIn) { in.Images = painted(0, 4, speckle) },
		"no maximum with fewer than 5": func(in *densityIn) {
			in.Images, in.Center = painted(4, 4, speckle), true
		},
		"only 0 of the 100 patches": func(in *densityIn) {
			in.Images = spoiled(func(_ int, x []float64) { clear(x) })
		},
		"only 3 of the 5 patches": func(in *densityIn) { in.Images = painted(5, 4, speckle) },
		"pixel <1,3> is 0 in every patch": func(in *densityIn) {
			in.Images = spoiled(func(_ int, x []float64) { x[2] = 0 })
		},
		"2 pixels, from <1,2> on, are 0": func(in *densityIn) {
			in.Images = spoiled(func(_ int, x []float64) { clear(x[1:3]) })
		},
		"pixel <1,1> is the same in every patch": func(in *densityIn) {
			in.Images, in.Center = spoiled(func(_ int, x []float64) { x[0] = 77 }), true
		},
		"pixels <1,2> and <1,4> are equal": func(in *densityIn) {
			in.Images = spoiled(func(_ int, x []float64) { x[3] = x[1] })
		},
		"pixel <1,2> is a weighted sum": func(in *densityIn) {
			in.Images = spoiled(func(_ int, x []float64) { x[1] = (x[0] + x[2]) / 2 })
		},
		"huge or not numbers":     func(in *densityIn) { in.Images = notNumbers },
		"not numbers; scale":      func(in *densityIn) { in.Test = notNumbers },
		"from 1 to 4096 pixels":   func(in *densityIn) { in.Images = painted(1, 4097, speckle) },
		"test has patches of 1×5": func(in *densityIn) { in.Test = painted(9, 5, speckle) },
		"test has no patches":     func(in *densityIn) { in.Test = painted(0, 4, speckle) },
		"the samples would need":  func(in *densityIn) { in.Samples = math.MaxInt },
		"use a rate below 1e+03": func(in *densityIn) {
			in.Method, in.Rate = "gradient", new(1000.0)
		},
		"use a rate below 1e+300": func(in *densityIn) {
			in.Method, in.Rate = "gradient", new(1e300)
		},
		"only plain gradient ascent has a rate": func(in *densityIn) { in.Rate = new(0.1) },
	} {
		for _, p := range []prior{normal, laplace} {
			in := settings(spoiled(func(int, []float64) {}), p)
			change(&in)
			err := in.Check()
			if err == nil {
				_, err = density(t.Context(), stages.NewWork(2), in)
			}
			if bad, ok := errors.AsType[*stages.SettingError](err); !ok || !strings.Contains(bad.Message, want) {
				t.Errorf("%s: got %v, want a complaint with %q", p, err, want)
			}
		}
	}
}

func TestFitsOrRefusesAnySmallInput(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		shape := stages.Shape{
			Count:  rapid.IntRange(0, 12).Draw(r, "count"),
			Height: 1,
			Width:  rapid.IntRange(1, 4).Draw(r, "width"),
			Levels: 256,
		}
		pixels := rapid.SliceOfN(rapid.Uint8(), shape.Count*shape.Width, shape.Count*shape.Width).Draw(r, "pixels")
		in := settings(stages.NewImages(shape, pixels), rapid.SampledFrom([]prior{normal, laplace}).Draw(r, "prior"))
		in.Center, in.Steps = rapid.Bool().Draw(r, "center"), rapid.IntRange(1, 30).Draw(r, "steps")
		in.Method = rapid.SampledFrom([]string{"fast", "gradient"}).Draw(r, "method")
		out, err := density(t.Context(), stages.NewWork(1), in)
		if bad, ok := errors.AsType[*stages.SettingError](err); ok && bad.Setting == "images" {
			return
		} else if err != nil {
			r.Fatal(err)
		}
		numbers := slices.Concat(out.Encoder.Doubles, out.Decoder.Doubles, out.Codes.Doubles, out.Generated.Doubles,
			out.Snapshots.Doubles, []float64{out.LogLikelihood, out.Sparsity, out.EncoderRadius, out.DecoderRadius})
		if slices.ContainsFunc(numbers, func(x float64) bool { return !stats.Finite(x) }) {
			r.Fatalf("not all outputs are finite: %v", numbers)
		}
		if start := out.History[0].LogLikelihood; out.LogLikelihood < start-0.01 {
			r.Fatalf("L fell from %v to %v", start, out.LogLikelihood)
		}
	})
}

func TestStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	w := stages.NewWork(2)
	in := settings(painted(3000, 4, speckle), laplace)
	in.Method, in.Steps, in.Tolerance = "gradient", 1e6, 0
	go func() {
		for done, total := w.Progress(); total != 1e6 || done == 0; done, total = w.Progress() {
			if ctx.Err() != nil {
				return
			}
		}
		cancel()
	}()
	if _, err := density(ctx, w, in); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
