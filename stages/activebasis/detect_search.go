package activebasis

import (
	"context"
	"slices"

	"github.com/xp/xp/stages"
)

// search is what to look for and how. The detectors of all threads share it, and none changes it.
type search struct {
	model
	in     detectIn
	gabors []gabor
	bank   *tileBank
	sought []sought
	inUse  []int // the orientations that the sought elements have; no others get a plane
}

// sought is a template, or its mirror image.
type sought struct {
	template int // its position among the templates
	flipped  bool
	elements []element
}

// findings is what a search of one image gives.
type findings struct {
	finds    []find
	scoreMap []float64 // if the image is shown
}

func newSearch(in detectIn) *search {
	s := &search{model: in.Templates.model, in: in, gabors: newGabors(in.Templates.model.Settings)}
	s.TemplateShift = 0 // every place is tried anyway
	for i, t := range in.Templates.list {
		s.sought = append(s.sought, sought{template: i, elements: t.Elements})
		if in.Flip {
			s.sought = append(s.sought, sought{template: i, flipped: true, elements: s.mirrored(t.Elements)})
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

// mirrored returns a template's elements flipped from left to right.
func (m model) mirrored(elements []element) []element {
	mirrored := slices.Clone(elements)
	for i, e := range elements {
		mirrored[i].X = m.Width - 1 - e.X
		mirrored[i].K = (m.Orientations - e.K) % m.Orientations
	}
	return mirrored
}

// sharedFrom is the number of scaled pixels from which the threads share each image, instead of taking one each.
const sharedFrom = 300 * 300

// run searches every image. The threads share a large image, so that memory follows one image, and take small ones
// each.
func (s *search) run(ctx context.Context, w *stages.Work) ([]findings, error) {
	images := s.in.Images
	shared := s.mostScaledPixels() >= sharedFrom
	imagesAtOnce := w.Threads()
	if shared {
		imagesAtOnce = 1
	}
	if err := w.Reserve(ctx, "searching an image at its largest scale", s.bytesFor(imagesAtOnce)); err != nil {
		return nil, err
	}

	all := make([]findings, images.Count)
	searchImage := func(d *detector, i int) (err error) {
		withMap := i < s.in.Show
		all[i], err = d.searchImage(images.One(i), withMap)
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
	detectors := make([]*detector, imagesAtOnce)
	for i := range detectors {
		detectors[i] = s.newDetector(alone(ctx), 1)
	}
	err := w.Each(ctx, images.Count, 1, func(worker, i, _ int) error { return searchImage(detectors[worker], i) })
	return all, err
}

// mostScaledPixels returns the size of the largest image at the largest scale.
func (s *search) mostScaledPixels() float64 {
	most := 0
	for i := range s.in.Images.Count {
		height, width := sizeOf(s.in.Images, i)
		most = max(most, height*width)
	}
	scale := slices.Max(s.in.Scales)
	return float64(most) * scale * scale
}

// bytesFor returns about how much memory the search needs with so many detectors.
func (s *search) bytesFor(detectors int) float64 {
	var perDetector, scoreMaps float64
	for i := range s.in.Images.Count {
		height, width := sizeOf(s.in.Images, i)
		perDetector = max(perDetector, s.detectorBytes(height, width))
		if i < s.in.Show {
			scoreMaps += 16 * float64(height*width) // each is held twice as they are joined
		}
	}
	return float64(detectors)*perDetector + scoreMaps
}

// detectorBytes returns about how much memory a detector needs for an image of that size.
func (s *search) detectorBytes(height, width int) float64 {
	pixels := float64(height * width)
	largest := slices.Max(s.in.Scales)
	places := largest * float64(height) * (largest*float64(width) + float64(tileWidth+s.Shift))
	perPlace := 4*len(s.inUse) + 12 // the planes, and the scaled pixels
	if s.Window > 0 {
		perPlace += 20 // the contrast, its running sums and the factors
	}
	bytes := 8*pixels + places*float64(perPlace) // 8 for each pixel of the original
	for _, scale := range s.in.Scales {
		bytes += 8 * pixels * scale * scale // a layer
	}
	return bytes
}

// sizeOf returns the size of one image, also in a set of mixed sizes.
func sizeOf(images *stages.Images, i int) (height, width int) {
	if images.Mixed() {
		images = images.One(i)
	}
	return images.Height, images.Width
}
