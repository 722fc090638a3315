package activebasis

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/kernel"
	"github.com/xp/xp/stages/internal/testimages"
	"github.com/xp/xp/stages/stagetest"
)

func blank(count, height, width int) *stages.Images {
	return stages.NewImages(stages.Shape{Count: count, Height: height, Width: width, Levels: 256},
		bytes.Repeat([]uint8{90}, count*height*width))
}

func written(t stagetest.T, write func(io.Writer) error) string {
	t.Helper()
	var text strings.Builder
	stagetest.Must(t, write(&text))
	return text.String()
}

// allStages runs the four stages in turn, and returns the bytes of what they give. A NaN cannot be encoded.
func allStages(t stagetest.T, threads int, in localIn, method string) (encoded []string) {
	t.Helper()
	local, err := localTemplates(t.Context(), stages.NewWork(threads), in)
	stagetest.Must(t, err)
	chosen, err := representatives(t.Context(), stages.NewWork(threads),
		representativesIn{Templates: local.Templates, Method: "trim"})
	stagetest.Must(t, err)
	fromChosen, atRandom := usualCluster(in.Images), usualCluster(in.Images)
	fromChosen.Templates = chosen.Templates
	atRandom.Clusters, atRandom.Starts, atRandom.Settings = new((in.Images.Count+1)/2), 2, in.Settings
	for _, start := range []clusterIn{fromChosen, atRandom} {
		start.Method = method
		clustered, err := clusterTemplates(t.Context(), stages.NewWork(threads), start)
		stagetest.Must(t, err)
		drawing := usualSketches(clustered.Templates, in.Images)
		drawing.Scale = new(1)
		drawn, err := sketches(t.Context(), stages.NewWork(threads), drawing)
		stagetest.Must(t, err)
		for _, value := range []stages.Value{
			local.Templates, clustered.Templates, clustered.Members, drawn.ByScore, drawn.Neighbors,
		} {
			encoded = append(encoded, written(t, value.Encode))
		}
	}
	return encoded
}

func TestAnySmallInputGivesTheSameBytesOnAnyThreads(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		in := localIn{Mode: drawMode(t), Iterations: rapid.IntRange(0, 2).Draw(t, "iterations")}
		in.Settings, in.Images = smallCase(t)
		in.Neighbors = rapid.IntRange(1, in.Images.Count).Draw(t, "neighbors")
		if in.Neighbors < in.Images.Count {
			in.SelfWeight = rapid.SampledFrom([]float64{0, 0.4}).Draw(t, "self weight")
		}
		method := rapid.SampledFrom([]string{"kmeans", "em"}).Draw(t, "method")
		same(t, "the outputs of 1 and 4 threads agree",
			slices.Equal(allStages(t, 1, in, method), allStages(t, 4, in, method)), true)
	})
}

func TestEveryKernelPathGivesTheSameBytes(t *testing.T) {
	in := usualLocal(digits(t, 8))
	if testing.Short() { // for an emulator, and still wide enough for the widest vectors
		in.Images = resized(t, testimages.MNIST(t, "train"), 0, 3, 24, 44)
		in.Neighbors, in.Iterations, in.Orientations, in.Elements = 2, 1, 5, 4
	}
	in.Mode = likelihood
	want := allStages(t, 2, in, "em")
	kernel.OnEachPath(func(path kernel.Path) {
		same(t, path.String()+" agrees", slices.Equal(allStages(t, 2, in, "em"), want), true)
	})
}

func TestViewsAndLevelsChangeNothing(t *testing.T) {
	base := resized(t, testimages.MNIST(t, "train"), 0, 2, 40, 40)
	view := stages.NewView(stages.Windows{Base: base, Stride: 4, Down: 2, Across: 2}, 36, 36)
	shape, pixels := view.Shape, view.ReadFloats(nil, 0, view.Count)
	shape.Levels = 2
	want := stagetest.Run(t, localTemplates,
		usualLocal(stages.NewImages(shape, each(pixels, func(p float64) float64 { return p / 256 })))).Templates
	got := stagetest.Run(t, localTemplates, usualLocal(view)).Templates
	same(t, "templates", got.list, want.list)
	same(t, "labels", got.source.Labels.Codes, []int32{5, 5, 5, 5, 0, 0, 0, 0})
}

func TestBlankImagesGiveEmptyTemplates(t *testing.T) {
	for _, mode := range []string{correlation, likelihood} {
		in, w := usualLocal(blank(6, 30, 30)), stages.NewWork(2)
		in.Mode, in.Window = mode, 20
		out, err := localTemplates(t.Context(), w, in)
		stagetest.Must(t, err)
		for _, own := range out.Templates.list {
			same(t, "elements and total", []any{len(own.Elements), own.total()}, []any{0, 0.0})
		}
		same(t, "notes", w.Notes(), []string{
			"found 6 blank images among 6; a template of a blank image alone has no elements, and scores 0",
			"contrast was not normalised locally: window 20 needs images of at least 57×57",
		})
		allStages(t, 2, in, "em")

		none := stagetest.Run(t, representatives, representativesIn{Templates: out.Templates, Method: "sequential"})
		same(t, "chosen in sequence", []any{none.Count, none.Purity}, []any{0, (*float64)(nil)})
		stagetest.Run(t, sketches, usualSketches(none.Templates, in.Images))
	}
}

func TestRandomStarts(t *testing.T) {
	in := usualCluster(resized(t, testimages.MNIST(t, "train"), 0, 30, 40, 40))
	in.Clusters = new(4)
	same(t, "the sizes dealt", each(in.start(0), func(c cluster) int { return len(c.members) }), []int{8, 8, 7, 7})
	var scores []float64
	for in.Starts = 1; in.Starts <= 5; in.Starts++ {
		out := stagetest.Run(t, clusterTemplates, in)
		near(t, "the score", []float64{out.Score}, []float64{sum(each(out.Templates.list, template.total))})
		scores = append(scores, out.Score)
	}
	if !slices.IsSorted(scores) || scores[0] == scores[4] {
		t.Errorf("more starts should score better, but got %v", scores)
	}
	in.Starts, in.Seed = 1, 2
	if stagetest.Run(t, clusterTemplates, in).Score == scores[0] {
		t.Error("another seed gave the same clusters")
	}
	in.Method = "em"
	same(t, "the mode of em", stagetest.Run(t, clusterTemplates, in).Templates.model.Mode, likelihood)
}

func TestTemplatesAsAValue(t *testing.T) {
	in := usualLocal(digits(t, 6))
	in.Mode, in.TemplateShift, in.SelfWeight = likelihood, 2, 0.5
	templates := stagetest.Run(t, localTemplates, in).Templates
	decoded, err := TemplatesType.Decode([]byte(written(t, templates.Encode)))
	stagetest.Must(t, err)
	same(t, "decoded", decoded.(*Templates), templates)

	view, err := templates.View()
	stagetest.Must(t, err)
	first := view.([]any)[0].(map[string]any)["elements"].([]any)[0].(map[string]any)
	same(t, "the row, from 1", first["row"], any(templates.list[0].Elements[0].Y+1))
	parts := templates.Export()
	same(t, "files", each(parts, func(p stages.Part) string { return p.Suffix }), []string{".npy", ".csv"})
	same(t, "lines of elements", strings.Count(written(t, parts[1].Write), "\n"), 1+6*15)
}

func TestRefusals(t *testing.T) {
	images := digits(t, 5)
	templates := stagetest.Run(t, localTemplates, usualLocal(images)).Templates
	local := func(change func(*localIn)) error {
		in := usualLocal(images)
		change(&in)
		_, err := localTemplates(t.Context(), stages.NewWork(2), in)
		return err
	}
	cluster := func(change func(*clusterIn)) error {
		in := usualCluster(images)
		in.Templates = templates
		if change(&in); in.Check() != nil {
			return in.Check()
		}
		_, err := clusterTemplates(t.Context(), stages.NewWork(2), in)
		return err
	}
	_, otherImages := sketches(t.Context(), stages.NewWork(2), usualSketches(templates, blank(5, 60, 60)))
	manyWindows := stages.NewView(stages.Windows{Base: blank(1, 1000, 1000), Stride: 1, Down: 900, Across: 900}, 60, 60)
	for want, err := range map[string]error{
		"there are no images":                          local(func(in *localIn) { in.Images = blank(0, 60, 60) }),
		"images of 1×1 are too small":                  local(func(in *localIn) { in.Images = blank(5, 1, 1) }),
		"scale 0.7 with shift 2 needs at least 23×23":  local(func(in *localIn) { in.Images = blank(5, 60, 22) }),
		"1 image cannot give 5 neighbours":             local(func(in *localIn) { in.Images = blank(1, 60, 60) }),
		"cannot give each 5 neighbours besides itself": local(func(in *localIn) { in.SelfWeight = 0.3 }),
		"the scores of 810000 templates would need":    local(func(in *localIn) { in.Images = manyWindows }),
		"the background has no image that is not blank": local(func(in *localIn) {
			in.Mode, in.Background = likelihood, blank(2, 18, 18)
		}),
		"background images of 17×40 are too small": local(func(in *localIn) {
			in.Mode, in.Background = likelihood, blank(2, 17, 40)
		}),
		"needs `templates` to start from":      cluster(func(in *clusterIn) { in.Templates = nil }),
		"`clusters`, not both":                 cluster(func(in *clusterIn) { in.Clusters = new(2) }),
		"starts counts random starts":          cluster(func(in *clusterIn) { in.Starts = 2 }),
		"templates bring their own background": cluster(func(in *clusterIn) { in.Background = images }),
		"5 images cannot fill 6 clusters": cluster(func(in *clusterIn) {
			in.Templates, in.Clusters = nil, new(6)
		}),
		"there are no templates to start from": cluster(func(in *clusterIn) {
			in.Templates = templates.pick(nil)
		}),
		"there are no images to learn from":              cluster(func(in *clusterIn) { in.Images = blank(0, 60, 60) }),
		"the templates are for 60×60":                    cluster(func(in *clusterIn) { in.Images = blank(5, 60, 61) }),
		"learned with mode: correlation; leave mode out": cluster(func(in *clusterIn) { in.Mode = new(likelihood) }),
		"learned with elements: 15; leave elements out":  cluster(func(in *clusterIn) { in.Elements = 20 }),
		"these are not the 5 images of 60×60":            otherImages,
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := localTemplates(ctx, stages.NewWork(2), usualLocal(digits(t, 5))); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
