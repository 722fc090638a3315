package resample

import (
	"math"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/pack"
	"github.com/xp/xp/stages/internal/peers"
)

func scaled[P stages.Pixel](src []P, fromHeight, fromWidth, height, width int) []float64 {
	dst := make([]float64, height*width)
	NewScaler[P](fromHeight, fromWidth, height, width, "stretch").Scale(dst, src)
	return dst
}

func TestAgreesWithPillow(t *testing.T) {
	const height, width = 37, 64
	sizes := [][2]int{{1, 1}, {5, 7}, {36, 63}, {18, 32}, {37, 16}, {50, 9}, {9, 100}, {80, 130}}
	program := "import sys, numpy\nfrom PIL import Image\n" +
		"image = Image.fromarray((numpy.arange(37 * 64) ** 2 % 251).reshape(37, 64).astype('float32'))\n"
	for _, size := range sizes {
		program += "sys.stdout.buffer.write(image.resize((" + strconv.Itoa(size[1]) + ", " + strconv.Itoa(size[0]) +
			"), Image.BILINEAR).tobytes())\n"
	}
	want := pack.FromRaw[float32](peers.Python(t, t.TempDir(), program, "numpy", "PIL"))
	src := make([]uint8, height*width)
	for i := range src {
		src[i] = uint8(i * i % 251)
	}
	for _, size := range sizes {
		for i, got := range scaled(src, height, width, size[0], size[1]) {
			if math.Abs(got-float64(want[i])) > 1e-4 { // Pillow's floats have 32 bits
				t.Fatalf("%v: pixel %d is %v, and Pillow's is %v", size, i, got, want[i])
			}
		}
		want = want[size[0]*size[1]:]
	}
}

func TestAZonePlateShrinksWithoutFalseRings(t *testing.T) {
	const side, small = 1024, 100
	plate := make([]float64, side*side)
	for i := range plate {
		radius := math.Hypot(float64(i/side-side/2), float64(i%side-side/2))
		plate[i] = 127.5 + 127.5*math.Cos(math.Pi*radius*radius/(2*side))
	}
	for i, pixel := range scaled(plate, side, side, small, small) {
		y, x := i/small, i%small
		tooFine := math.Hypot(float64(y-small/2), float64(x-small/2)) > 20
		onBorder := min(x, y) == 0 || max(x, y) == small-1
		if tooFine && !onBorder && math.Abs(pixel-127.5) > 8 {
			t.Fatalf("row %d, column %d is %v, not grey", y, x, pixel)
		}
	}
}

func TestResultsStayWithinTheInputs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		side := func(name string) int { return rapid.IntRange(1, 24).Draw(t, name) }
		height, width := side("height"), side("width")
		greys := rapid.SliceOfN(rapid.Float64Range(0, 255), 1, 2).Draw(t, "greys")
		src := rapid.SliceOfN(rapid.SampledFrom(greys), height*width, height*width).Draw(t, "pixels")
		got := scaled(src, height, width, side("new height"), side("new width"))
		if slices.Min(got) < slices.Min(src) || slices.Max(got) > slices.Max(src) {
			t.Fatalf("%v gives %v", src, got)
		}
	})
}

func BenchmarkShrink(b *testing.B) {
	for _, size := range [][4]int{{480, 640, 64, 64}, {28, 28, 14, 14}} {
		b.Run(strconv.Itoa(size[1]), func(b *testing.B) {
			src := make([]uint8, size[0]*size[1])
			dst := make([]float64, size[2]*size[3])
			scaler := NewScaler[uint8](size[0], size[1], size[2], size[3], "stretch")
			for b.Loop() {
				scaler.Scale(dst, src)
			}
		})
	}
}
