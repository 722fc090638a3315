package activebasis

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/slice"
)

// Representatives is the stage representatives.
var Representatives = stages.Define("representatives", "Chooses a few templates that stand for all the images.",
	representatives)

type representativesIn struct {
	Templates *Templates `xp:"templates" doc:"what to choose from"`
	Method    string     `xp:"method" default:"trim" oneof:"trim,sequential" doc:"trim keeps, from the highest total down, each template that shares no neighbour with one already kept; sequential keeps adding the one that most raises the images' best scores"`
	Threshold float64    `xp:"threshold" default:"0" doc:"with sequential: only scores above this count; in likelihood mode, about twice the number of elements"`
	Limit     *int       `xp:"limit" min:"1" doc:"the most templates to choose; by default 20 for sequential, and no limit for trim"`
}

// sequentialLimit is how many templates the authors select in sequence.
const sequentialLimit = 20

type representativesOut struct {
	Templates *Templates             `xp:"templates" doc:"the chosen templates, in the order chosen"`
	Count     int                    `xp:"count" doc:"how many were chosen"`
	Purity    *float64               `xp:"purity" doc:"if the images have labels, the share of the chosen templates' neighbours that have their group's commonest label"`
	Chosen    stages.Rows[chosenRow] `xp:"chosen" doc:"a row for each chosen template"`
}

type chosenRow struct {
	Rank      int      `xp:"rank" doc:"the order of choice, from 1"`
	Seed      *int     `xp:"seed" doc:"the index of the image that the template grew from"`
	Total     float64  `xp:"total" doc:"the sum of its neighbours' scores"`
	Neighbors string   `xp:"neighbors" doc:"their indices, in ascending order"`
	Gain      *float64 `xp:"gain" doc:"with sequential: how much it raised the images' best scores"`
}

func representatives(ctx context.Context, w *stages.Work, in representativesIn) (out representativesOut, err error) {
	limit := len(in.Templates.list)
	switch {
	case in.Limit != nil:
		limit = *in.Limit
	case in.Method == "sequential":
		limit = sequentialLimit
	}
	var chosen []int
	var gains []float64
	if in.Method == "trim" {
		chosen = trim(in.Templates, limit)
	} else {
		chosen, gains, err = selectInSequence(ctx, w, in.Templates, in.Threshold, limit)
		if err != nil {
			return out, err
		}
	}
	if len(chosen) == 0 && len(in.Templates.scores) > 0 {
		w.Note("no template was chosen: the threshold is %v, and the highest score is %.4g", in.Threshold,
			slices.Max(in.Templates.scores))
	}
	templates := in.Templates.pick(chosen)
	rows := make(stages.Rows[chosenRow], len(chosen))
	for i, t := range templates.list {
		neighbors := make([]string, len(t.Members))
		for n, m := range t.Members {
			neighbors[n] = strconv.Itoa(m.Image)
		}
		rows[i] = chosenRow{Rank: i + 1, Total: t.total(), Neighbors: strings.Join(neighbors, " ")}
		if t.Seed != noSeed {
			rows[i].Seed = &t.Seed
		}
		if gains != nil {
			rows[i].Gain = &gains[i]
		}
	}
	return representativesOut{templates, len(chosen), templates.purity(), rows}, nil
}

// trim visits the templates from the highest total down, and keeps those that share no member with one already kept.
func trim(t *Templates, limit int) (kept []int) {
	taken := make([]bool, t.source.Count)
	for _, i := range t.byTotal() {
		members := t.list[i].Members
		if len(kept) < limit && !slices.ContainsFunc(members, func(m member) bool { return taken[m.Image] }) {
			kept = append(kept, i)
			for _, m := range members {
				taken[m.Image] = true
			}
		}
	}
	return kept
}

// selectInSequence greedily maximises the sum over images of the best score among the chosen templates, or of the
// threshold where that is higher. Ties go to the lowest seed.
func selectInSequence(
	ctx context.Context, w *stages.Work, t *Templates, threshold float64, limit int,
) (chosen []int, gains []float64, err error) {
	covered, offers := make([]float64, t.source.Count), make([]float64, len(t.list))
	slice.Fill(covered, threshold)
	limit = min(limit, len(t.list))
	w.Expect(limit)
	for len(chosen) < limit {
		err := w.Each(ctx, len(offers), 64, func(_, from, to int) error {
			for i := from; i < to; i++ {
				var gain float64
				for image, score := range t.scoresOf(i) {
					if rise := float64(score) - covered[image]; rise > 0 {
						gain += rise
					}
				}
				offers[i] = gain
			}
			return nil
		})
		if err != nil {
			return nil, nil, err
		}
		best := 0
		for i, gain := range offers {
			if gain > offers[best] || gain == offers[best] && t.list[i].Seed < t.list[best].Seed {
				best = i
			}
		}
		if offers[best] == 0 {
			break
		}
		chosen, gains = append(chosen, best), append(gains, offers[best])
		for image, score := range t.scoresOf(best) {
			covered[image] = max(covered[image], float64(score))
		}
		w.Advance(1)
	}
	return chosen, gains, nil
}
