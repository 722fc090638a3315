package activebasis

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/xp/xp/stages/internal/testimages"
	"github.com/xp/xp/stages/stagetest"
)

type expectedGroups struct {
	Count         int
	Majority      float64 `json:"purity_majority"`
	Members       float64 `json:"purity_total"`
	Seeds, Sizes  []int
	Neighbors     [][]int `json:"neighbours_sorted"`
	Totals, Gains []float64
}

func TestDigits(t *testing.T) {
	images := digits(t, 200)
	trimmed := func(t *testing.T, key string, in localIn) (all, chosen *Templates) {
		all, want := stagetest.Run(t, localTemplates, in).Templates, expected[expectedGroups](t, key)
		got := stagetest.Run(t, representatives, representativesIn{Templates: all, Method: "trim"})
		same(t, "count", got.Count, want.Count)
		same(t, "seeds", each(got.Chosen, func(r chosenRow) int { return *r.Seed }), want.Seeds)
		same(t, "neighbours", each(got.Templates.list, template.images), want.Neighbors)
		near(t, "totals", each(got.Chosen, func(r chosenRow) float64 { return r.Total }), want.Totals)
		same(t, "purity", *got.Purity, want.Majority/want.Members)
		return all, got.Templates
	}
	t.Run("correlation, then k-means", func(t *testing.T) {
		in := usualCluster(images)
		_, in.Templates = trimmed(t, "experiment_9_4", usualLocal(images))
		got, want := stagetest.Run(t, clusterTemplates, in), expected[expectedGroups](t, "kmeans_from_9_4")
		same(t, "count", got.Count, want.Count)
		same(t, "sizes", each(got.Templates.list, func(t template) int { return len(t.Members) }), want.Sizes)
		same(t, "purity", *got.Purity, want.Majority/want.Members)
	})
	t.Run("self weight", func(t *testing.T) {
		in := usualLocal(images)
		in.SelfWeight = 1.0 / 3
		trimmed(t, "experiment_9_4_rho_one_third", in)
	})
	t.Run("likelihood, then in sequence", func(t *testing.T) {
		in := usualLocal(images)
		in.Mode = likelihood
		all, _ := trimmed(t, "experiment_9_4_likelihood", in)
		got := stagetest.Run(t, representatives,
			representativesIn{Templates: all, Method: "sequential", Threshold: 30, Limit: new(10)})
		want := expected[expectedGroups](t, "sequential_likelihood_tau30_limit10")
		same(t, "seeds", got.Templates.seeds(), want.Seeds)
		near(t, "gains", each(got.Chosen, func(r chosenRow) float64 { return *r.Gain }), want.Gains)
	})
}

func TestOtherImagesAndSettings(t *testing.T) {
	for _, want := range load[[]struct {
		Name, Dataset, Method                  string
		Skip, Count, Height, Width, Background int
		Settings                               json.RawMessage
		Threshold                              *float64
		Neighbors                              [][]int
		Totals                                 []float64
		Chosen, Clusters                       []int
		Elements                               [][3]int // of the first chosen
	}](t, "testdata/variants.json") {
		t.Run(want.Name, func(t *testing.T) {
			dataset := testimages.MNIST
			if want.Dataset == "fashion-mnist" {
				dataset = testimages.Fashion
			}
			all := dataset(t, "train")
			in := usualLocal(resized(t, all, want.Skip, want.Count, want.Height, want.Width))
			settings := strings.ReplaceAll(string(want.Settings), "_", "") // self_weight is SelfWeight
			stagetest.Must(t, json.Unmarshal([]byte(settings), &in))
			if want.Background > 0 {
				in.Background = resized(t, all, want.Skip+want.Count, want.Background, want.Height, want.Width)
			}
			choice := representativesIn{Templates: stagetest.Run(t, localTemplates, in).Templates, Method: "trim"}
			same(t, "neighbours", each(choice.Templates.list, template.images), want.Neighbors)
			near(t, "totals", each(choice.Templates.list, template.total), want.Totals)

			if want.Threshold != nil {
				choice.Method, choice.Threshold, choice.Limit = "sequential", *want.Threshold, new(6)
			}
			chosen := stagetest.Run(t, representatives, choice).Templates
			same(t, "chosen", chosen.seeds(), want.Chosen)
			same(t, "elements", each(chosen.list[0].Elements, element.triple), want.Elements)

			if clustering := usualCluster(in.Images); want.Method != "" {
				clustering.Templates, clustering.Method = chosen, want.Method
				members := stagetest.Run(t, clusterTemplates, clustering).Members
				column := slices.Index(members.Names(), "cluster")
				same(t, "clusters", each(members.AllRows(), func(row []any) int { return row[column].(int) }),
					want.Clusters)
			}
		})
	}
}

func BenchmarkLocalTemplates(b *testing.B) {
	in := usualLocal(digits(b, 200))
	for b.Loop() {
		stagetest.Run(b, localTemplates, in)
	}
}
