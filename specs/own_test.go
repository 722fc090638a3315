package specs_test

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/png"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
)

// stripedPictures writes a folder of noisy pictures of mixed sizes, with level stripes under one label and upright ones
// under another.
func stripedPictures(t *testing.T) string {
	folder := t.TempDir()
	random := rand.New(rand.NewPCG(1, 2))
	for _, label := range []string{"level", "upright"} {
		for i := range 12 {
			side := 40 + i
			picture := image.NewGray(image.Rect(0, 0, side, side))
			for pixel := range picture.Pix {
				along := pixel / side
				if label == "upright" {
					along = pixel % side
				}
				picture.Pix[pixel] = uint8(105 + 100*math.Sin(30*float64(along)/float64(side)) + 40*random.Float64())
			}
			path := filepath.Join(folder, label, fmt.Sprint(i, ".png"))
			var encoded bytes.Buffer
			err := errors.Join(png.Encode(&encoded, picture), os.MkdirAll(filepath.Dir(path), 0o777),
				os.WriteFile(path, encoded.Bytes(), 0o666))
			if err != nil {
				t.Fatal(err)
			}
		}
	}
	return folder
}

// Each spec must run and meet its expectations. Most also have a metric whose value shows that the folder was read, or
// that the stripes were told apart.
func TestEveryStudyTakesAFolder(t *testing.T) {
	folder := stripedPictures(t)
	cases := map[string]struct {
		set    []string
		metric string
		want   float64
	}{
		"regions/square":              {[]string{"shape=cross", "size=5", "rounds=1", "max_volume=4"}, "left", 7},
		"regions/centred":             {[]string{"size=5", "rounds=1"}, "left", 13},
		"regions/rows":                {[]string{"width=30", "rounds=1"}, "left", 18},
		"regions/columns":             {[]string{"height=30", "rounds=1"}, "left", 18},
		"regions/study":               {[]string{"square.rounds=1"}, "", 0},
		"symmetry/study":              {nil, "", 0},
		"regions/sweep":               {[]string{"size=4", "per_image=400"}, "best_size", 4},
		"regions/telling":             {[]string{"size=2"}, "held_out", 1},
		"symmetry/square":             {[]string{"image_size=40"}, "window_count", 24 * 38 * 38},
		"symmetry/three-pixels":       {nil, "", 0},
		"density/priors":              {[]string{"per_image=100", "size=3", "ascent_steps=5"}, "blank_share", 0},
		"categorize/thresholds":       {[]string{"image_size=20"}, "patches", 24 * 10 * 10},
		"categorize/phi":              {[]string{"image_size=20"}, "", 0},
		"categorize/classify":         {nil, "tested_on", 5},
		"categorize/ingredients":      {[]string{"seed=1", "step=refits"}, "accuracy", 1},
		"categorize/layers":           {nil, "first_layer", 1},
		"categorize/more-images":      {[]string{"seed=1", "images=10"}, "accuracy", 1},
		"categorize/phi-against-blur": {[]string{"seed=1"}, "accuracy", 1},
		"categorize/second-layer":     {nil, "one_layer", 1},
		"categorize/tune":             {[]string{"trials=3"}, "", 0},
		"categorize/windows":          {[]string{"threshold=0.8"}, "best_accuracy", 1},
		"active-basis/digits":         {nil, "purity", 1},
		"active-basis/clustering":     {[]string{"seed=1", "clusters=2", "starts=1"}, "local", 1},
		"active-basis/clutter":        {[]string{"object=level", "pieces=2"}, "tested", 6},
	}
	for spec, c := range cases {
		t.Run(spec, func(t *testing.T) {
			r := run(t, spec+".yaml", append(c.set, "folder="+folder)...)
			if c.metric != "" && r.number(c.metric) != c.want {
				t.Errorf("%s is %v, want %v", c.metric, r.number(c.metric), c.want)
			}
		})
	}
	// The variants have a test of their own, and these two studies only pass the folder on, as the other two do.
	tooSlow := []string{"active-basis/variants", "active-basis/study", "categorize/study"}
	for _, study := range []string{"regions", "symmetry", "density", "categorize", "active-basis"} {
		paths, _ := filepath.Glob(study + "/[^_]*.yaml")
		for _, path := range paths {
			name := filepath.ToSlash(path[:len(path)-len(".yaml")])
			if _, tried := cases[name]; !tried && !slices.Contains(tooSlow, name) {
				t.Errorf("%s is not tried on a folder", path)
			}
		}
	}
}

func (r result) numbers(table, column string) (numbers []float64) {
	r.t.Helper()
	for _, row := range r.table(table) {
		number, err := strconv.ParseFloat(row[column], 64)
		if err != nil {
			r.t.Fatal(err)
		}
		numbers = append(numbers, number)
	}
	return numbers
}

func TestTellingPixels(t *testing.T) {
	if named := run(t, "regions/telling.yaml", "size=[1,5]").numbers("metrics.csv", "held_out"); named[1] < 2*named[0] {
		t.Errorf("one pixel and five name %v of the test images rightly", named)
	}
}

func TestClutter(t *testing.T) {
	rates := run(t, "active-basis/clutter.yaml", "scenes=20", "pieces=[0,20,400]").numbers("metrics.csv", "hit_rate")
	if rates[0] != 1 || rates[1] < 0.8 || rates[2] > 0.5 {
		t.Errorf("the hit rates are %v, with no clutter, some, and so much that the digit is buried", rates)
	}
}

func TestSecondLayerGainsFromTheFirst(t *testing.T) {
	r := run(t, "categorize/layers.yaml", "train_images=400", "held_out_images=400")
	accuracies := r.numbers("metrics.csv", "accuracy")
	if onPixels, onFeatures := slices.Max(accuracies[:4]), slices.Max(accuracies[4:]); onFeatures < onPixels+0.03 {
		t.Errorf("the second layer reaches %v on pixels, and %v on features", onPixels, onFeatures)
	}
}
