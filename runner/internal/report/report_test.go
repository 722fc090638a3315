package report_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/xp/xp/runner"
	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/builtin"
)

// markup would end a script, a title or an attribute, and change the page's title, if it were ever taken for HTML.
const markup = `</title></script><!--<script>"'><img src=x onerror="document.title='changed'"> & {{.}}`

type noiseIn struct {
	Seed   int    `xp:"seed" default:"0"`
	Side   int    `xp:"side" default:"8"`
	Text   string `xp:"text" default:"b"`
	Fail   bool   `xp:"fail" default:"false"`
	Unused int    `xp:"unused" default:"0"`

	After *stages.Table `xp:"after,optional"`
}

type noiseOut struct {
	Figure *stages.Figure `xp:"figure"`
	Table  *stages.Table  `xp:"table"`
	Score  float64        `xp:"score"`
}

var noise = stages.Define("noise", "Gives a random picture and a table.", makeNoise)

func makeNoise(_ context.Context, w *stages.Work, in noiseIn) (noiseOut, error) {
	if in.Fail {
		return noiseOut{}, errors.New("it gave up on " + in.Text)
	}
	w.Note("%s", in.Text)
	picture := image.NewGray(image.Rect(0, 0, in.Side, in.Side))
	random := rand.New(rand.NewPCG(1, uint64(in.Seed)))
	for i := range picture.Pix {
		picture.Pix[i] = uint8(random.Uint32())
	}
	var file bytes.Buffer
	err := png.Encode(&file, picture)
	table := stages.NewTable([]string{"x", in.Text}, [][]any{
		{10.5, in.Text}, {nil, "a10"}, {9.5000002, "a9"}, {9.5000001, nil}, {math.Inf(-1), fmt.Sprint(in.Seed)},
	})
	figure := stages.NewFigure(stages.Picture{Caption: in.Text, PNG: file.Bytes()})
	return noiseOut{Figure: figure, Table: table, Score: float64(in.Seed) / 4}, err
}

// reportOf runs a spec, and returns the path of its report.
func reportOf(t testing.TB, spec string) string {
	t.Helper()
	return reportIn(t, t.TempDir(), spec)
}

// needsShell skips a test whose spec has commands.
func needsShell(t *testing.T) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("its commands need a Unix shell")
	}
}

func reportIn(t testing.TB, folder, spec string) string {
	t.Helper()
	path := filepath.Join(folder, "spec.yaml")
	spec = strings.ReplaceAll(spec, "MARKUP", fmt.Sprintf("%q", markup))
	if err := os.WriteFile(path, []byte(spec), 0o666); err != nil {
		t.Fatal(err)
	}
	x, err := runner.Load(path, runner.Options{
		Stages:  append(builtin.Stages(), noise),
		Results: filepath.Join(folder, "results"),
		Cache:   filepath.Join(folder, "cache"),
	})
	if err != nil {
		t.Fatal(err)
	}
	outcome, err := x.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return filepath.Join(outcome.Folder, "report.html")
}

func textOf(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestEqualPicturesAreEmbeddedOnce(t *testing.T) {
	text := textOf(t, reportOf(t, `
stages:
  a: {use: noise, seed: "${n % 2}", unused: "${n}", caption: "Number ${n}"}
sweep:
  grid: {n: "${1..20}"}
`))
	if pictures := strings.Count(text, "data:image/png"); pictures != 2 {
		t.Errorf("twenty points with two distinct pictures embed %d", pictures)
	}
	if !strings.Contains(text, "Number 20") {
		t.Error("the last point lacks its caption")
	}
}

func TestAMalformedFileIsOnlyLinkedTo(t *testing.T) {
	needsShell(t)
	text := textOf(t, reportOf(t, `
stages:
  a: {use: command, run: echo words > picture.png, outputs: {picture: picture.png}}
`))
	if !strings.Contains(text, "This cannot be shown") || !strings.Contains(text, `href="a/picture.png"`) {
		t.Error("the report does not say that the picture cannot be shown, or does not link to it")
	}
}
