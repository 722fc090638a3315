package activebasis

import (
	"context"
	"slices"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/region"
	"github.com/xp/xp/stages/internal/slice"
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

// findings is what a search of one image gives.
type findings struct {
	finds []find
	best  []float64 // the score map, if the image is shown
}

// sharedFrom is the number of scaled pixels from which the threads share each image, instead of taking one each.
const sharedFrom = 300 * 300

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
		for rank, f := range found.finds {
			sought := s.sought[f.sought]
			out.Detections = append(out.Detections, detectionRow{
				Image: i, Rank: rank + 1, Template: sought.template,
				Top: f.top + 1, Left: f.left + 1, Height: f.height, Width: f.width,
				Scale: f.scale, Score: float64(f.score), Flipped: sought.flipped,
				Label: stages.FormatCell(in.Templates.label(sought.template)), Name: in.Images.Name(i),
			})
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

// search is what the detectors of all threads share.
type search struct {
	model
	in     detectIn
	gabors []gabor
	bank   *tileBank
	sought []sought
	inUse  []int // the orientations that their elements have
}

// sought is a template, or its mirror image.
type sought struct {
	template int
	flipped  bool
	elements []element
}

func newSearch(in detectIn) *search {
	s := &search{model: in.Templates.model, in: in, gabors: newGabors(in.Templates.model.Settings)}
	s.TemplateShift = 0 // every place is tried anyway
	for i, t := range in.Templates.list {
		s.sought = append(s.sought, sought{i, false, t.Elements})
		if in.Flip {
			s.sought = append(s.sought, sought{i, true, s.mirrored(t.Elements)})
		}
	}
	for _, t := range s.sought {
		for _, e := range t.elements {
			if !slices.Contains(s.inUse, e.K) {
				s.inUse = append(s.inUse, e.K)
			}
		}
	}
	s.bank = newTileBank(s.Settings, s.gabors)
	return s
}

func (m model) mirrored(elements []element) []element {
	mirrored := slices.Clone(elements)
	for i, e := range elements {
		mirrored[i].X = m.Width - 1 - e.X
		mirrored[i].K = (m.Orientations - e.K) % m.Orientations
	}
	return mirrored
}

// run searches every image. The threads share a large image, so that memory follows one image, and take small ones
// each.
func (s *search) run(ctx context.Context, w *stages.Work) ([]findings, error) {
	images := s.in.Images
	scale := slices.Max(s.in.Scales)
	var mostPixels, mostBytes, shownPixels float64
	for i := range images.Count {
		height, width := sizeOf(images, i)
		mostPixels = max(mostPixels, float64(height*width)*scale*scale)
		mostBytes = max(mostBytes, s.bytesFor(height, width))
		if i < s.in.Show {
			shownPixels += float64(height * width)
		}
	}
	shared := mostPixels >= sharedFrom
	if !shared {
		mostBytes *= float64(w.Threads())
	}
	if err := w.Reserve(ctx, "searching an image at its largest scale", mostBytes+16*shownPixels); err != nil {
		return nil, err
	}

	all := make([]findings, images.Count)
	searchImage := func(d *detector, i int) (err error) {
		all[i], err = d.searchImage(images.One(i), i < s.in.Show)
		w.Advance(1)
		return err
	}
	w.Expect(images.Count)
	if shared {
		d := s.newDetector(together(ctx, w), w.Threads())
		for i := range images.Count {
			if err := searchImage(d, i); err != nil {
				return nil, err
			}
		}
		return all, nil
	}
	detectors := make([]*detector, w.Threads())
	for i := range detectors {
		detectors[i] = s.newDetector(alone(ctx), 1)
	}
	return all, w.Each(ctx, images.Count, 1, func(worker, i, _ int) error { return searchImage(detectors[worker], i) })
}

// bytesFor returns about how much memory a detector needs for an image of that size.
func (s *search) bytesFor(height, width int) float64 {
	pixels, scale := float64(height*width), slices.Max(s.in.Scales)
	places := scale * float64(height) * (scale*float64(width) + float64(tileWidth+s.Shift))
	perPlace := 4*len(s.inUse) + 12 // the planes, and the scaled pixels
	if s.Window > 0 {
		perPlace += 20
	}
	bytes := 8*pixels + places*float64(perPlace)
	for _, scale := range s.in.Scales {
		bytes += 8 * pixels * scale * scale // a layer
	}
	return bytes
}

func sizeOf(images *stages.Images, i int) (height, width int) {
	if images.Mixed() {
		images = images.One(i)
	}
	return images.Height, images.Width
}

// scoreMaps returns the maps of the first images as one set.
func scoreMaps(images *stages.Images, shown []findings) *stages.Images {
	var all [][]float64
	var sizes []stages.Extent
	offset := 0
	for i, found := range shown {
		height, width := sizeOf(images, i)
		sizes = append(sizes, stages.Extent{Height: height, Width: width, Offset: offset})
		all = append(all, found.best)
		offset += len(found.best)
	}
	var scores []float64
	if len(all) == 1 {
		scores = all[0] // without a copy
	} else {
		scores = slices.Concat(all...)
	}
	var maps *stages.Images
	if images.Mixed() && len(shown) > 0 {
		maps = stages.NewMixedImages(2, sizes, scores)
	} else {
		shape := stages.Shape{Count: len(shown), Height: max(1, images.Height), Width: max(1, images.Width), Levels: 2}
		maps = stages.NewImages(shape, scores)
	}
	return maps.WithLabels(images.PickLabels(slice.UpTo(len(shown)))).WithSigned(true)
}
