package activebasis

import (
	"context"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/slice"
)

// sketcher draws the deformed template of a find. It takes the box for an image of its own, and serves one thread.
type sketcher struct {
	*search
	unmoved  *detector // allows no moves, so its peaks are the features themselves
	features *features
}

// sketcherBytes returns about how much memory a sketcher needs: its detector's planes, and as much for its features.
func (s *search) sketcherBytes() float64 {
	places := float64(s.Height+2*s.Shift) * float64(s.Width+2*s.Shift+tileWidth)
	return 2 * 4 * float64(s.Orientations) * places
}

func (s *search) newSketcher(ctx context.Context) *sketcher {
	unmoved := *s
	unmoved.Shift = 0
	unmoved.Turn = 0
	unmoved.inUse = slice.UpTo(s.Orientations)
	unmoved.in.Scales = []float64{1}
	f := newFeatures(s.model, 1)
	f.values = make([]float32, f.layout.size())
	f.fillMargins(f.values)
	return &sketcher{search: s, unmoved: unmoved.newDetector(alone(ctx), 1), features: f}
}

// sketch returns a drawing of each find, at the template's size.
func (s *sketcher) sketch(image *stages.Images, finds []find) (sketches [][]uint8, err error) {
	size := stages.Shape{Count: 1, Height: s.Height, Width: s.Width, Levels: image.Levels}
	if err := s.unmoved.makeRoom(size); err != nil {
		return nil, err
	}
	for _, found := range finds {
		boxSize := stages.Shape{Count: 1, Height: found.height, Width: found.width, Levels: image.Levels}
		pixels := found.pixelsIn(image)
		if err := s.unmoved.findPeaks(pixels, middleGrey(pixels), boxSize, size); err != nil {
			return nil, err
		}
		s.copyFeatures()
		sought := template{Elements: s.sought[found.sought].elements}
		bars := s.features.deformedBars(sought, 0, match{})
		sketches = append(sketches, s.drawBars(s.gabors, bars))
	}
	return sketches, nil
}

// copyFeatures copies the detector's planes into the interior of the feature map.
func (s *sketcher) copyFeatures() {
	d := s.unmoved
	border := s.radius()
	for k := range s.Orientations {
		for y := range d.rows {
			start := s.features.layout.index(border+y, border, k)
			copy(s.features.values[start:], d.plane(k)[y*d.pitch:][:d.columns])
		}
	}
}
