package categorize

import (
	"slices"

	"github.com/xp/xp/stages"
)

// checkBackground refuses images that are light on dark, whose transform would be a smear: the black windows are
// skipped, and the rest paint their background. Prototypes, whose ink it is given, only get a note if none could stand
// for paper.
func checkBackground(w *stages.Work, images *stages.Images, ink []float64, prototypes *stages.Images) error {
	const dark = 1.0 / 3
	if border, overall := brightness(images); border < dark && border < 0.75*overall {
		return stages.BadSetting("images", "phi needs dark strokes on white, and these images are light on dark; "+
			"pass them and the patches to categorize through `invert`, or set `check_background: false`")
	}
	size := len(prototypes.Mask().Pixels(prototypes.Size()))
	for prototype := range slices.Chunk(ink, prototypes.Size()) {
		if sum(prototype) < dark*white*float64(size) {
			return nil
		}
	}
	w.Note(
		"no prototype is mostly white, so the background comes out dark; if they are from light-on-dark images, " +
			"`invert` those first",
	)
	return nil
}

// brightness returns the mean pixel on the border and overall, as shares of white, in a sample of the images that are
// not constant. Without any, both are 1.
func brightness(images *stages.Images) (border, overall float64) {
	const sample = 128
	var buffer []float64
	var onBorder, all int
	for i := 0; i < images.Count; i += 1 + images.Count/sample {
		pixels := images.ReadFloats(&buffer, i, i+1)
		if !varies(pixels) {
			continue
		}
		overall += sum(pixels)
		all += len(pixels)
		for row := range images.Height {
			line := pixels[row*images.Width:][:images.Width]
			if row == 0 || row == images.Height-1 {
				border += sum(line)
				onBorder += len(line)
			} else {
				border += line[0] + line[len(line)-1]
				onBorder += 2
			}
		}
	}
	if all == 0 {
		return 1, 1
	}
	brightest := float64(images.Levels - 1)
	return border / float64(onBorder) / brightest, overall / float64(all) / brightest
}
