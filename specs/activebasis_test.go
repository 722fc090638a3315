package specs_test

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestActiveBasisDigits(t *testing.T) {
	r := run(t, "active-basis/digits.yaml")
	want, err := os.ReadFile("testdata/active-basis-digits.txt")
	if err != nil {
		t.Fatal(err)
	}
	var got strings.Builder
	for _, row := range r.table("trimmed/chosen.csv") {
		fmt.Fprintf(&got, "seed %s: %s\n", row["seed"], row["neighbors"])
	}
	if got.String() != string(want) {
		t.Errorf("got\n%swant\n%s", got.String(), want)
	}
	for _, figure := range []string{"representatives/by_score.png", "representatives/neighbors.png", "all/by_score.png"} {
		if _, err := os.Stat(filepath.Join(r.Folder, figure)); err != nil {
			t.Error(err)
		}
	}
}

func TestActiveBasisClustering(t *testing.T) {
	r := run(t, "active-basis/clustering.yaml", "seed=1", "starts=2")
	for _, method := range []string{"kmeans", "em"} {
		if local, random := r.number(method+"_local"), r.number(method+"_random"); local <= random || random < 0.5 {
			t.Errorf("%s: purity is %v from local templates and %v from a random start; "+
				"both should be well above chance, and the first higher", method, local, random)
		}
	}
}

// TestActiveBasisVariantsOnAFolder runs every variant on two kinds of picture, which none should mix up.
func TestActiveBasisVariantsOnAFolder(t *testing.T) {
	folder := t.TempDir()
	for i := range 3 {
		writeStripe(t, filepath.Join(folder, "level", fmt.Sprint(i, ".png")), 80+i, image.Rect(20, 36, 60+i, 44))
		writeStripe(t, filepath.Join(folder, "upright", fmt.Sprint(i, ".png")), 80+i, image.Rect(36, 20, 44, 60+i))
	}
	rows := run(t, "active-basis/variants.yaml", "folder="+folder, "background="+folder, "neighbors=2").table(
		"metrics.csv",
	)
	if len(rows) != 16 {
		t.Errorf("there are %d variants, not 16", len(rows))
	}
	for _, row := range rows {
		if row["images"] != "6" || row["purity"] != "1" || row["templates"] == "1" {
			t.Errorf("got %v", row)
		}
	}
}

// writeStripe writes a black square with a white stripe.
func writeStripe(t *testing.T, path string, side int, stripe image.Rectangle) {
	picture := image.NewGray(image.Rect(0, 0, side, side))
	draw.Draw(picture, stripe, image.White, image.Point{}, draw.Src)
	var encoded bytes.Buffer
	if err := errors.Join(png.Encode(&encoded, picture), os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, encoded.Bytes(), 0o666)); err != nil {
		t.Fatal(err)
	}
}
