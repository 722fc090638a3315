package main

import (
	"context"
	"fmt"

	"github.com/xp/xp/stages"
)

var Ink = stages.Define("ink", "Measures how much of each image is inked.", ink)

type inkIn struct {
	Images    *stages.Images `xp:"images" doc:"light strokes on a dark ground"`
	Threshold float64        `xp:"threshold" default:"0.5" min:"0" max:"1" doc:"a pixel above this share of white is ink"`
}

type inkRow struct {
	Label string  `xp:"label"`
	Share float64 `xp:"share"`
}

type inkOut struct {
	Table stages.Rows[inkRow] `xp:"table" doc:"a row for each image"`
}

func ink(ctx context.Context, w *stages.Work, in inkIn) (inkOut, error) {
	images := in.Images
	if !images.Labels().Given() {
		return inkOut{}, stages.BadSetting("images", "the images have no labels")
	}
	limit := in.Threshold * float64(images.Levels-1)
	rows := make([]inkRow, images.Count)
	buffers := make([][]float64, w.Threads())
	err := w.Each(ctx, images.Count, 256, func(worker, from, to int) error {
		for i := from; i < to; i++ {
			inked := 0
			for _, pixel := range images.ReadFloats(&buffers[worker], i, i+1) {
				if pixel > limit {
					inked++
				}
			}
			rows[i] = inkRow{fmt.Sprint(images.Label(i)), float64(inked) / float64(images.Size())}
		}
		return nil
	})
	return inkOut{rows}, err
}
