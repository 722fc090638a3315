package categorize

import (
	"context"
	"fmt"
	"slices"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/draw"
)

// Classify is the stage `classify`.
var Classify = stages.Define("classify",
	"Learns labels from one set of features or images, and measures how well it predicts another's.", classify)

type classifyIn struct {
	Train     stages.Value   `xp:"train" accepts:"array,images" doc:"labelled features or images to learn from"`
	Test      stages.Value   `xp:"test" accepts:"array,images" doc:"labelled features or images to predict"`
	Method    string         `xp:"method" default:"similar" oneof:"similar,ridge" doc:"similar: a vote of the most similar training samples, weighted by similarity; ridge: a linear fit to the square root of each feature's share of its sample"`
	Neighbors int            `xp:"neighbors" default:"5" min:"1" max:"1000" doc:"with similar: how many samples vote"`
	Penalty   float64        `xp:"penalty" default:"0.1" above:"0" doc:"with ridge: the cost of the squared weights"`
	Refits    int            `xp:"refits" default:"0" min:"0" max:"10000" doc:"with ridge: how many times to fit again, forgiving scores that are beyond their targets; 20 or so saves many mistakes"`
	Images    *stages.Images `xp:"images,optional" doc:"the picture of each test sample, for a sheet of the mistakes"`
}

type classifyOut struct {
	Accuracy  float64        `xp:"accuracy" doc:"the share of the test samples that were predicted rightly, from 0 to 1"`
	Confusion *stages.Table  `xp:"confusion" doc:"label, predicted and count, for each pair of labels; with over 100 labels, for each pair that occurs"`
	Mistakes  *stages.Table  `xp:"mistakes" doc:"index, label and predicted, for each test sample that was predicted wrongly"`
	Figure    *stages.Figure `xp:"figure" doc:"the first 200 mistakes, each captioned with its label and the prediction; only with images"`
}

// problem is what a classifier may know.
type problem struct {
	train, test samples
	classes     int
	known       []int // the class of each training sample
}

func classify(ctx context.Context, w *stages.Work, in classifyIn) (classifyOut, error) {
	train, err := samplesOf(ctx, w, "train", in.Train)
	if err != nil {
		return classifyOut{}, err
	}
	test, err := samplesOf(ctx, w, "test", in.Test)
	if err != nil {
		return classifyOut{}, err
	}
	train, test, err = comparableSets(train, test)
	if err != nil {
		return classifyOut{}, err
	}
	if (train.labels.Words == nil) != (test.labels.Words == nil) {
		train.labels = asWords(train.labels)
		test.labels = asWords(test.labels)
	}
	if in.Images != nil && in.Images.Count != test.count {
		return classifyOut{}, stages.BadSetting("images", "images has %s for %s; give those that test was made from",
			stages.Counted(in.Images.Count, "image"), stages.Counted(test.count, "test sample"))
	}
	learned := classesOf(train)
	p := problem{train, test, len(learned), learned.of(train)}
	var predicted []int
	if in.Method == "ridge" {
		predicted, err = p.ridge(ctx, w, in.Penalty, in.Refits)
	} else {
		predicted, err = p.vote(ctx, w, in.Neighbors)
	}
	if err != nil {
		return classifyOut{}, err
	}
	all := classesOf(train, test)
	if unseen := len(all) - len(learned); unseen > 0 {
		w.Note("train lacks %d of the labels in test, so they are never predicted", unseen)
	}
	return score(all, test.labels, func(i int) any { return learned[predicted[i]] }, in.Images)
}

// score compares predictions with labels. images may be nil.
func score(
	all classes, labels stages.Labels, predicted func(i int) any, images *stages.Images,
) (out classifyOut, err error) {
	const mostShown = 200
	var mistakes [][]any
	var tiles []draw.Tile
	counts := map[outcome]int{}
	for i := range labels.Codes {
		o := outcome{labels.Cell(i), predicted(i)}
		counts[o]++
		if o.label == o.predicted {
			continue
		}
		mistakes = append(mistakes, []any{i, o.label, o.predicted})
		if images != nil && len(tiles) < mostShown {
			tiles = append(tiles, draw.Image(images, i).Captioned(fmt.Sprintf("%v → %v", o.label, o.predicted)))
		}
	}
	out.Accuracy = float64(len(labels.Codes)-len(mistakes)) / float64(len(labels.Codes))
	out.Mistakes = stages.NewTable([]string{"index", "label", "predicted"}, mistakes)
	out.Confusion = confusion(all, counts)
	if images != nil {
		sheet := draw.Grid(tiles...)
		sheet.Title = fmt.Sprintf("Mistakes: %d of %d (label → prediction)", len(mistakes), len(labels.Codes))
		out.Figure, err = sheet.Figure()
	}
	return out, err
}

// outcome is a sample's label, and what was predicted for it.
type outcome struct{ label, predicted any }

func confusion(all classes, counts map[outcome]int) *stages.Table {
	const mostInFull = 100
	if len(all) <= mostInFull {
		for _, label := range all {
			for _, predicted := range all {
				counts[outcome{label, predicted}] += 0
			}
		}
	}
	var rows [][]any
	for o, count := range counts {
		rows = append(rows, []any{o.label, o.predicted, count})
	}
	slices.SortFunc(rows, func(a, b []any) int { return slices.CompareFunc(a, b, stages.CompareCells) })
	return stages.NewTable([]string{"label", "predicted", "count"}, rows)
}
