package activebasis

import (
	"context"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/region"
)

// Detect is the stage detect.
var Detect = stages.Define("detect",
	"Looks for active basis templates in pictures, at every place and at several scales.", detect)

type detectIn struct {
	Templates *Templates     `xp:"templates" doc:"what to look for"`
	Images    *stages.Images `xp:"images,mixed" doc:"where to look; they may have any sizes"`
	Scales    []float64      `xp:"scales" default:"[1]" above:"0" max:"100" doc:"what each image is enlarged by; 0.5 finds objects twice as large as the template"`
	Flip      bool           `xp:"flip" default:"false" doc:"also looks for each template mirrored from left to right"`
	Top       int            `xp:"top" default:"1" min:"1" doc:"the most boxes to keep in each image"`
	Overlap   float64        `xp:"overlap" default:"0.3" min:"0" max:"1" doc:"a box is dropped if it overlaps a better one that was kept by more than this share of their union"`
	Show      int            `xp:"show" default:"16" min:"0" doc:"how many of the first images get a score map and a place in the figure"`
}

type detectionRow struct {
	Image    int     `xp:"image" doc:"its index, from 0"`
	Rank     int     `xp:"rank" doc:"within the image, from 1"`
	Template int     `xp:"template" doc:"its position among the templates, from 0"`
	Top      int     `xp:"top" doc:"the box's first row in the image, from 1"`
	Left     int     `xp:"left" doc:"its first column, from 1"`
	Height   int     `xp:"height"`
	Width    int     `xp:"width"`
	Scale    float64 `xp:"scale"`
	Score    float64 `xp:"score"`
	Flipped  bool    `xp:"flipped" doc:"whether the template was mirrored"`
	Label    string  `xp:"label" doc:"the template's, if it was learned by label"`
	Name     string  `xp:"name" doc:"the image's"`
}

type detectOut struct {
	Detections stages.Rows[detectionRow] `xp:"detections" doc:"the best boxes of each image, in its own pixels"`
	Count      int                       `xp:"count" doc:"how many detections there are"`
	Maps       *stages.Images            `xp:"maps" doc:"for each image that is shown, the best score of a box that is centred on each pixel; where none is, the lowest score"`
	Figure     *stages.Figure            `xp:"figure" doc:"the images that are shown, with each box and the template as it deforms there"`
}

func (in detectIn) Check() error {
	if in.Scales != nil && len(in.Scales) == 0 {
		return stages.BadSetting("scales", "scales is empty; leave it out to search the images as they are")
	}
	return nil
}

func detect(ctx context.Context, w *stages.Work, in detectIn) (out detectOut, err error) {
	if len(in.Templates.list) == 0 {
		return out, stages.BadSetting("templates", "there are no templates to look for")
	}
	if err := region.NeedRectangles("images", in.Images); err != nil {
		return out, err
	}
	s := newSearch(in)
	all, err := s.run(ctx, w)
	if err != nil {
		return out, err
	}
	tooSmall := 0
	for i, found := range all {
		if len(found.finds) == 0 {
			tooSmall++
		}
		for n, f := range found.finds {
			out.Detections = append(out.Detections, s.rowOf(f, i, n+1))
		}
	}
	if tooSmall > 0 {
		w.Note("the templates, of %d×%d, fit at no scale in %s; add a larger one to scales", s.Height, s.Width,
			stages.Counted(tooSmall, "image"))
	}
	out.Count = len(out.Detections)
	shown := all[:min(in.Show, len(all))]
	out.Maps = scoreMaps(in.Images, shown)
	out.Figure, err = s.draw(ctx, w, shown)
	return out, err
}

func (s *search) rowOf(f find, image, rank int) detectionRow {
	sought := s.sought[f.sought]
	return detectionRow{
		Image:    image,
		Rank:     rank,
		Template: sought.template,
		Top:      f.top + 1,
		Left:     f.left + 1,
		Height:   f.height,
		Width:    f.width,
		Scale:    f.scale,
		Score:    float64(f.score),
		Flipped:  sought.flipped,
		Label:    stages.FormatCell(s.in.Templates.label(sought.template)),
		Name:     s.in.Images.Name(image),
	}
}
