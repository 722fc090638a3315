package categorize

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/kernel"
	"github.com/xp/xp/stages/internal/slice"
)

// Phi is the stage `phi`.
var Phi = stages.Define("phi",
	"Redraws dark-on-white images by laying the most similar prototype over each of their windows.", phi)

type phiIn struct {
	Images          *stages.Images `xp:"images" doc:"dark strokes on white"`
	Prototypes      *stages.Images `xp:"prototypes" doc:"from categorize, also dark on white; their size is the window's"`
	SkipLast        bool           `xp:"skip_last" default:"false" doc:"drops the bottom row and the rightmost column of windows, to match the published transform"`
	CheckBackground bool           `xp:"check_background" default:"true" doc:"refuses images that look light on dark"`
}

type phiOut struct {
	Images *stages.Images `xp:"images" doc:"the transformed images, each stretched to 0…255, with their labels"`
}

func phi(ctx context.Context, w *stages.Work, in phiIn) (phiOut, error) {
	if in.Images.IsSigned() || in.Prototypes.IsSigned() {
		return phiOut{}, stages.BadSetting("images",
			"phi needs dark strokes on white, and normalised images have no white; leave normalize out")
	}
	s, err := newScan(ctx, w, in.Images, in.Prototypes, in.SkipLast)
	if err != nil {
		return phiOut{}, err
	}
	ink, err := inkOf(ctx, w, s.prototypes)
	if err != nil {
		return phiOut{}, err
	}
	stages.ClearOutside(ink, s.mask)
	if in.CheckBackground {
		if err := checkBackground(w, in.Images, ink, in.Prototypes); err != nil {
			return phiOut{}, err
		}
	}
	shape := in.Images.Shape
	shape.Levels = white + 1
	pixels, err := stages.Make[uint8](ctx, w, "the transformed images", shape.Count, shape.Height, shape.Width)
	if err != nil {
		return phiOut{}, err
	}
	err = s.each(ctx, w, func(m *matcher) func(i int) error {
		canvas, strip := make([]float64, shape.Size()), make([]float64, m.strip.rows*m.strip.width)
		return func(i int) error {
			clear(canvas)
			if varies(m.image) {
				if err := paint(ctx, m, ink, canvas, strip); err != nil {
					return err
				}
			}
			stretch(pixels[i*shape.Size():], canvas)
			return nil
		}
	})
	stages.ClearOutside(pixels, in.Images.Mask())
	redrawn := stages.NewImages(shape, pixels).WithLabels(in.Images.Labels(), in.Images.Names())
	return phiOut{redrawn.WithMask(in.Images.Mask())}, err
}

// inkOf returns how far each pixel of each prototype is from its brightest, which counts as white.
func inkOf(ctx context.Context, w *stages.Work, prototypes *index) ([]float64, error) {
	ink, err := stages.Make[float64](ctx, w, "the prototypes", prototypes.count(), prototypes.size())
	if err != nil {
		return nil, err
	}
	var buffer []float64
	for k := range prototypes.count() {
		prototype := prototypes.vector(&buffer, k)
		brightest := floats.Max(prototype)
		for i, pixel := range prototype {
			ink[k*len(prototype)+i] = white * (1 - pixel/brightest)
		}
	}
	return ink, nil
}

// paint takes from the canvas, at each window of m's image, its best prototype's ink times their similarity.
// strip is scratch space.
func paint(ctx context.Context, m *matcher, ink, canvas, strip []float64) error {
	width, size := m.prototypes.width, m.prototypes.size()
	for left := range m.across {
		clear(strip)
		err := m.column(ctx, left, 1, func(top int, best []match) {
			for _, b := range best {
				kernel.AddScaled(strip[top*width:][:size], -b.similarity, ink[b.k*size:][:size])
			}
		})
		if err != nil {
			return err
		}
		for row := 0; row*width < len(strip); row++ {
			kernel.AddScaled(canvas[row*m.images.Width+left:], 1, strip[row*width:][:width])
		}
	}
	return nil
}

// stretch rounds a canvas to pixels from black to white. One that is flat, but for rounding, is all white.
func stretch(dst []uint8, canvas []float64) {
	low, high := canvas[0], canvas[0]
	for _, value := range canvas {
		if value < low {
			low = value
		} else if value > high {
			high = value
		}
	}
	dst = dst[:len(canvas)]
	if high-low <= white*tie {
		slice.Fill(dst, white)
		return
	}
	for i, value := range canvas {
		dst[i] = uint8(math.RoundToEven(white * (value - low) / (high - low)))
	}
}

// varies reports whether an image has more than one shade.
func varies(pixels []float64) bool {
	return slices.ContainsFunc(pixels, func(pixel float64) bool { return pixel != pixels[0] })
}
