package main

import (
	"testing"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/stagetest"
)

func TestInkCountsThePixelsAboveTheThreshold(t *testing.T) {
	shape := stages.Shape{Count: 1, Height: 2, Width: 2, Levels: 256}
	images := stages.NewImages(shape, []uint8{0, 100, 127, 200}).WithLabels(stages.Labels{Codes: []int32{7}}, nil)
	out := stagetest.Run(t, ink, inkIn{Images: images, Threshold: 0.5})
	if want := (inkRow{Label: "7", Share: 0.25}); len(out.Table) != 1 || out.Table[0] != want {
		t.Errorf("got %v, want %v", out.Table, want)
	}
}
