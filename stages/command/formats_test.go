package command

import (
	"bytes"
	"image"
	"image/gif"
	"image/png"
	"reflect"
	"strings"
	"testing"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/npy"
)

// giving returns a command whose output has that name and content.
func giving(t *testing.T, name, content string) commandIn {
	return commandIn{Run: script("true"), Files: []stages.Path{put(t, t.TempDir(), name, content)}, Outputs: map[string]string{"out": name}}
}

func TestJSONAndTablesAreReadForExpressions(t *testing.T) {
	row := []any{stages.Row{"step": 1, "loss": 0.5}}
	for _, c := range []struct {
		name, content string
		want          any
	}{
		{"a.json", "\ufeff{\"loss\": 0.5, \"steps\": [1]}", map[string]any{"loss": 0.5, "steps": []any{1}}},
		{"a.csv", "step,loss\n1,0.5\n", row},
		{"a.CSV", "\ufeffstep;loss\r\n1;0,5\r\n", row},
		{"deep/a.tsv", "step\tloss\n1\t0.5\n", row},
		{"a.txt", "words\n", "words"},
	} {
		if got := viewOf(t, outputOf(t, giving(t, c.name, c.content))); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %#v, want %#v", c.name, got, c.want)
		}
	}
}

func TestAnArrayHasARowForEachItem(t *testing.T) {
	values := []float64{1, 2, 3, 4, 5, 6}
	for _, c := range []struct {
		shape []int
		want  stages.Array
	}{
		{nil, stages.Array{Rows: 1, Columns: 1, Doubles: values[:1]}},
		{[]int{6}, stages.Array{Rows: 6, Columns: 1, Doubles: values}},
		{[]int{2, 3}, stages.Array{Rows: 2, Columns: 3, Doubles: values}},
		{[]int{1, 2, 3}, stages.Array{Rows: 1, Columns: 6, Doubles: values, Tile: stages.Tile{Height: 2, Width: 3}}},
	} {
		var file bytes.Buffer
		if err := npy.WriteHeader(&file, npy.Float64, c.shape...); err != nil {
			t.Fatal(err)
		}
		file.Write(stages.Raw(c.want.Doubles))
		if got := outputOf(t, giving(t, "a.npy", file.String())); !reflect.DeepEqual(got, &c.want) {
			t.Errorf("%v: got %+v", c.shape, got)
		}
	}
}

func TestPicturesBecomeFigures(t *testing.T) {
	var asPNG, asGIF bytes.Buffer
	picture := image.NewGray(image.Rect(0, 0, 3, 2))
	if png.Encode(&asPNG, picture) != nil || gif.Encode(&asGIF, picture, nil) != nil {
		t.Fatal("the picture cannot be encoded")
	}
	pictureOf := func(name, content string) stages.Picture {
		return outputOf(t, giving(t, name, content)).(*stages.Figure).Pictures[0]
	}
	if !bytes.Equal(pictureOf("a.png", asPNG.String()).PNG, asPNG.Bytes()) || string(pictureOf("a.svg", "<svg/>").SVG) != "<svg/>" {
		t.Error("a PNG or an SVG was altered")
	}
	if size, err := png.DecodeConfig(bytes.NewReader(pictureOf("a.gif", asGIF.String()).PNG)); err != nil || size.Width != 3 {
		t.Errorf("the GIF became %+v, %v", size, err)
	}
	wantError(t, giving(t, "a.png", asPNG.String()[:asPNG.Len()-20]), "cannot be read as a picture")
}

func TestAFileThatBeliesItsExtensionFailsUnlessItIsRaw(t *testing.T) {
	const content = "epoch 1\n\"{loss: 1}"
	for name, want := range map[string]string{
		"a.json": "a.json, the output out, cannot be read: it is not valid JSON",
		"a.csv":  "cannot be read as a table",
		"a.npy":  "cannot be read as an array",
		"a.svg":  "cannot be read as a picture",
		"a.jpg":  "cannot be read as a picture",
	} {
		in := giving(t, name, content)
		wantError(t, in, want)
		in.Raw = []string{"out"}
		var kept strings.Builder
		if err := outputOf(t, in).Export()[0].Write(&kept); err != nil || kept.String() != content {
			t.Errorf("%s was kept as %q, %v", name, &kept, err)
		}
	}
	wantError(t, giving(t, "a.json", ""), "it is empty")
	wantError(t, commandIn{Run: script("mkdir a.csv"), Outputs: map[string]string{"out": "a.csv"}}, "it is a folder")
	wantError(t, commandIn{Run: script("true"), Outputs: map[string]string{"out": "a"}, Raw: []string{"outs"}}, `did you mean "out"?`)
}
