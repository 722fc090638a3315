package command

import (
	"bytes"
	"context"
	"image"
	"image/gif"
	"image/png"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/npy"
	"github.com/xp/xp/stages/internal/pack"
	"github.com/xp/xp/stages/stagetest"
)

// viewed reads an output of that name as a type. The files are named by their paths in the command's folder.
func viewed(t *testing.T, in commandIn, as *stages.Type, files map[string]string) (stages.Value, error) {
	t.Helper()
	folder := t.TempDir()
	for name, content := range files {
		location := filepath.Join(folder, name)
		if os.MkdirAll(filepath.Dir(location), 0o777) != nil || os.WriteFile(location, []byte(content), 0o666) != nil {
			t.Fatalf("%s cannot be written", name)
		}
	}
	file, err := stages.FileAt(filepath.Join(folder, in.Outputs["out"]))
	if err != nil {
		t.Fatal(err)
	}
	outputs, err := in.Declare()
	if err != nil {
		return nil, err
	}
	var value stages.Value
	read := func(ctx context.Context, w *stages.Work, file *stages.File) (struct{}, error) {
		value, err = outputs[0].View(as).Read(ctx, w, file)
		return struct{}{}, nil
	}
	stagetest.Run(t, read, file)
	return value, err
}

func declaring(name string) commandIn { return commandIn{Outputs: map[string]string{"out": name}} }

func mustView[V stages.Value](t *testing.T, name, content string) V {
	t.Helper()
	var zero V
	value, err := viewed(t, declaring(name), zero.Type(), map[string]string{name: content})
	if err != nil {
		t.Fatal(err)
	}
	return value.(V)
}

func TestFilesAsTables(t *testing.T) {
	for name, content := range map[string]string{
		"a.csv":      "step,loss\n1,0.5\n",
		"a.CSV":      "\ufeffstep;loss\r\n1;0,5\r\n",
		"deep/a.tsv": "step\tloss\n1\t0.5\n",
		"a.json":     `[{"step": 1, "loss": 0.5}]`,
		"a.jsonl":    `{"step": 1, "loss": 0.5}`,
	} {
		table := mustView[*stages.Table](t, name, content)
		if !reflect.DeepEqual(table.AllRows(), [][]any{{1, 0.5}}) || table.Names()[0] != "step" {
			t.Errorf("%s gives %v %v", name, table.Names(), table.AllRows())
		}
	}
}

func TestTablesSettlesAFileAndEntersTheKeyOfItsView(t *testing.T) {
	in := declaring("a.tsv")
	files := map[string]string{"a.tsv": "step\tloss\n1\t0,5\n"}
	before, _ := in.Declare()
	_, err := viewed(t, in, stages.TableType, files)
	if err == nil || !strings.Contains(err.Error(), "`tables: {out: {decimal: …}}`") {
		t.Fatalf("got %v", err)
	}
	in.Tables = map[string]map[string]any{"out": {"decimal": "comma"}}
	after, _ := in.Declare()
	table, err := viewed(t, in, stages.TableType, files)
	if err != nil || table.(*stages.Table).Cell(0, 1) != 0.5 || before[0].Views[0].Settings == after[0].Views[0].Settings {
		t.Errorf("got %v, %v", table, err)
	}
	for want, tables := range map[string]map[string]map[string]any{
		`did you mean "out"?`:       {"outs": {}},
		`did you mean "separator"?`: {"out": {"seperator": ";"}},
		"skip takes a number":       {"out": {"skip": "two"}},
	} {
		in.Tables = tables
		if _, err := in.Declare(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func npyOf(t *testing.T, values []float64, shape ...int) string {
	var file bytes.Buffer
	if err := npy.WriteHeader(&file, npy.Float64, shape...); err != nil {
		t.Fatal(err)
	}
	return file.String() + string(pack.Raw(values))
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
		{[]int{1, 1, 2, 3}, stages.Array{Rows: 1, Columns: 6, Doubles: values, Tile: stages.Tile{Height: 2, Width: 3}}},
		{[]int{1, 2, 3}, stages.Array{Rows: 1, Columns: 6, Doubles: values, Tile: stages.Tile{Height: 2, Width: 3}}},
	} {
		got := mustView[*stages.Array](t, "a.npy", npyOf(t, c.want.Doubles, c.shape...))
		if !reflect.DeepEqual(got, &c.want) {
			t.Errorf("%v: got %+v", c.shape, got)
		}
	}
}

// encodedPicture returns a picture of 1×2, black and white.
func encodedPicture(t *testing.T) (asPNG, asGIF string) {
	var first, second bytes.Buffer
	picture := &image.Gray{Pix: []uint8{0, 255}, Stride: 2, Rect: image.Rect(0, 0, 2, 1)}
	if png.Encode(&first, picture) != nil || gif.Encode(&second, picture, nil) != nil {
		t.Fatal("the picture cannot be encoded")
	}
	return first.String(), second.String()
}

func TestFilesAsImages(t *testing.T) {
	asPNG, asGIF := encodedPicture(t)
	for name, content := range map[string]string{"a.png": asPNG, "a.npy": npyOf(t, []float64{0, 1}, 1, 1, 2)} {
		if got := mustView[*stages.Images](t, name, content); got.Width != 2 || got.At(0, 0, 1) != 255 {
			t.Errorf("%s gives %+v", name, got)
		}
	}
	folder := map[string]string{"pets/cat/1.png": asPNG, "pets/dog/1.gif": asGIF, "pets/notes.txt": ""}
	images, err := viewed(t, declaring("pets"), stages.ImagesType, folder)
	if err != nil || images.(*stages.Images).Label(1) != "dog" {
		t.Errorf("the folder gives %+v, %v", images, err)
	}
}

func TestPicturesAsFigures(t *testing.T) {
	asPNG, asGIF := encodedPicture(t)
	pictureOf := func(name, content string) stages.Picture {
		return mustView[*stages.Figure](t, name, content).Pictures[0]
	}
	if string(pictureOf("a.png", asPNG).PNG) != asPNG || string(pictureOf("a.svg", "<svg/>").SVG) != "<svg/>" {
		t.Error("a PNG or an SVG was altered")
	}
	if size, err := png.DecodeConfig(bytes.NewReader(pictureOf("a.gif", asGIF).PNG)); err != nil || size.Width != 2 {
		t.Errorf("the GIF became %+v, %v", size, err)
	}
	folder := map[string]string{"plots/a.png": asPNG, "plots/a.svg": "<svg/>", "plots/b.gif": asGIF}
	set, err := viewed(t, declaring("plots"), stages.FigureType, folder)
	if err != nil {
		t.Fatal(err)
	}
	if names, _ := set.View(); !reflect.DeepEqual(names, []any{"a.png", "a.svg", "b"}) {
		t.Errorf("the folder has %v", names)
	}
}

func TestAFileThatBeliesItsExtensionIsNamed(t *testing.T) {
	for name, as := range map[string]*stages.Type{
		"a.json": stages.TableType, "a.jsonl": stages.TableType, "a.csv": stages.TableType, "a.npy": stages.ArrayType,
		"a.svg": stages.FigureType, "a.jpg": stages.FigureType, "a.png": stages.ImagesType,
	} {
		for _, files := range []map[string]string{{name: "epoch 1\n\"{loss: 1}"}, {name + "/inside": ""}} {
			if _, err := viewed(t, declaring(name), as, files); err == nil || !strings.Contains(err.Error(), name) {
				t.Errorf("%v gives %v", files, err)
			}
		}
	}
}
