package main

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/xp/xp/stages"
)

// scales are the usual size and ten times that.
var scales = []int{1, 10}

// workplace is a folder with a spec, a cache and results, in which xp is timed.
type workplace struct {
	xp, folder string
}

func newWorkplace(b *testing.B, xp, spec string) workplace {
	w := workplace{xp, b.TempDir()}
	text, err := os.ReadFile(spec)
	check(b, err)
	check(b, os.WriteFile(filepath.Join(w.folder, "spec.yaml"), text, 0o666))
	return w
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func (w workplace) time(tb testing.TB, arguments ...string) time.Duration {
	command := exec.Command(w.xp, arguments...)
	command.Dir, command.Env = w.folder, append(os.Environ(), "XP_CACHE="+filepath.Join(w.folder, "cache"))
	return timed(tb, command)
}

// atBothScales reports the median time of one thing at the usual size and at ten times that.
func atBothScales(b *testing.B, name string, measure func(b *testing.B, i int) time.Duration) {
	b.Run(name, func(b *testing.B) {
		var times [2][]time.Duration
		for b.Loop() {
			for i := range scales {
				times[i] = append(times[i], measure(b, i))
			}
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(median(times[0]).Seconds()*1000, "1×-ms")
		b.ReportMetric(median(times[1]).Seconds()*1000, "10×-ms")
	})
}

// BenchmarkEveryStage times `xp run --force` for each stage of testdata/breadth/stages.yaml.
func BenchmarkEveryStage(b *testing.B) { timeEachStage(b, "testdata/breadth/stages.yaml") }

// BenchmarkLayers does the same for `apply` and the stages that take its features.
func BenchmarkLayers(b *testing.B) { timeEachStage(b, "testdata/breadth/layers.yaml") }

func timeEachStage(b *testing.B, spec string) {
	xp := buildXP(b)
	var places []workplace
	run := func(i int, more ...string) []string {
		return append([]string{"run", "spec.yaml", "--set", fmt.Sprint("scale=", scales[i])}, more...)
	}
	for i, scale := range scales {
		places = append(places, newWorkplace(b, xp, spec))
		writeImageFiles(b, places[i].folder, scale)
		places[i].time(b, run(i)...)
	}
	atBothScales(b, "nothing", func(b *testing.B, i int) time.Duration { return places[i].time(b, run(i)...) })
	text, err := os.ReadFile(spec)
	check(b, err)
	for _, match := range timedStage.FindAllSubmatch(text, -1) {
		stage := string(match[1])
		atBothScales(b, stage[len("timed_"):], func(b *testing.B, i int) time.Duration {
			return places[i].time(b, run(i, "--force", stage)...)
		})
	}
}

// writeImageFiles writes a CSV of 10 MB and 1,000 PNG files of 28×28, times scale.
func writeImageFiles(b *testing.B, folder string, scale int) {
	const side = 28
	pixel := func(image, place int) uint8 { return uint8((image*place*place + place/side*image) >> 3) }
	var table []byte
	for i := 0; len(table) < scale*10<<20; i++ {
		table = strconv.AppendInt(table, int64(i%10), 10)
		for place := range side * side {
			table = append(append(table, ','), stages.FormatCell(int(pixel(i, place)))...)
		}
		table = append(table, '\n')
	}
	check(b, os.WriteFile(filepath.Join(folder, "images.csv"), table, 0o666))
	for i := range 1000 * scale {
		picture := image.NewGray(image.Rect(0, 0, side, side))
		for place := range picture.Pix {
			picture.Pix[place] = pixel(i, place)
		}
		var encoded bytes.Buffer
		check(b, png.Encode(&encoded, picture))
		path := filepath.Join(folder, "pictures", fmt.Sprint(i%10), fmt.Sprint(i, ".png"))
		check(b, os.MkdirAll(filepath.Dir(path), 0o777))
		check(b, os.WriteFile(path, encoded.Bytes(), 0o666))
	}
}

// BenchmarkEveryCommand times the commands on sweeps of 5,000 and 50,000 points, which leave caches of some
// 10,000 and 100,000 entries, and on histories of 100 and 1,000 versions.
func BenchmarkEveryCommand(b *testing.B) {
	const spec = "testdata/breadth/points.yaml"
	xp := buildXP(b)
	sweeps := []workplace{newWorkplace(b, xp, spec), newWorkplace(b, xp, spec)}
	onSweep := func(name string, arguments ...string) {
		atBothScales(b, name, func(b *testing.B, i int) time.Duration {
			if arguments[len(arguments)-1] == "spec.yaml" {
				return sweeps[i].time(b, append(arguments, "--set", fmt.Sprint("points=", 5000*scales[i]))...)
			}
			return sweeps[i].time(b, arguments...)
		})
	}
	atBothScales(b, "run-cold", func(b *testing.B, i int) time.Duration {
		check(b, os.RemoveAll(filepath.Join(sweeps[i].folder, "cache")))
		check(b, os.RemoveAll(filepath.Join(sweeps[i].folder, "results")))
		return sweeps[i].time(b, "run", "spec.yaml", "--set", fmt.Sprint("points=", 5000*scales[i]))
	})
	onSweep("check", "check", "spec.yaml")
	onSweep("run-unchanged", "run", "spec.yaml")
	onSweep("plan", "plan", "spec.yaml")
	onSweep("publish", "publish", "spec.yaml")
	onSweep("publish-check", "publish", "--check", "spec.yaml")
	onSweep("show", "show", "spec")
	onSweep("diff", "diff", "spec@v1", "spec@v1")
	onSweep("verify", "verify", "spec")
	onSweep("gc", "gc")

	var histories []workplace
	for _, scale := range scales {
		w := newWorkplace(b, xp, spec)
		w.time(b, "run", "spec.yaml", "--set", "points=3")
		for version := 2; version <= 100*scale; version++ {
			first := os.DirFS(filepath.Join(w.folder, "results/spec/v0001"))
			check(b, os.CopyFS(filepath.Join(w.folder, fmt.Sprintf("results/spec/v%04d", version)), first))
		}
		histories = append(histories, w)
	}
	atBothScales(b, "list", func(b *testing.B, i int) time.Duration { return histories[i].time(b, "list") })
	points := 3
	atBothScales(b, "run-new-version", func(b *testing.B, i int) time.Duration {
		points++
		return histories[i].time(b, "run", "spec.yaml", "--set", fmt.Sprint("points=", points))
	})
}
