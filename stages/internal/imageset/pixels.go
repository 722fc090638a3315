package imageset

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/ndarray"
	"github.com/xp/xp/stages/internal/picture"
	"github.com/xp/xp/stages/internal/stats"
)

const (
	valuesPerBlock = 1 << 15

	// nearlyWhole is how far a byte can stray by being divided by 255 and saved with three decimals, or in 16 bits.
	nearlyWhole = 0.13
	// dark is a brightest pixel so low that the file probably has fewer levels than 256.
	dark = 32
)

// tones maps a file's values to 0…255.
type tones struct {
	black, factor float64
	slack         float64 // how far every pixel may lie from a whole number, for the pixels to become bytes
}

func (t tones) of(value float64) float64 {
	value = (value - t.black) * t.factor
	switch {
	case value > 255:
		return 255
	case value > 0:
		return value
	}
	return 0
}

// toPixels scales an array's values to 0…255. They become bytes unless that would lose something.
func (l *loader) toPixels(array *ndarray.Array, layout layout) (*stages.Images, error) {
	if array.Kind == ndarray.Unsigned && array.Size == 1 && layout.channels == 1 && l.Range == nil {
		l.noteIfDark(brightestUpToDark(array.Data))
		return stages.NewImages(layout.Shape, array.Data), nil
	}
	tones, err := l.tonesOf(array, layout)
	if err != nil {
		return nil, err
	}
	switch {
	case array.Kind == ndarray.Unsigned && array.Size == 2 && tones.factor < 1:
		tones.slack = 1e-9 // 16 bits keep their precision
	case layout.channels > 1:
		tones.slack = 0.5 // colours are rounded, as those of pictures are
	default:
		tones.slack = nearlyWhole
	}
	bytes, err := stages.Make[uint8](l.ctx, l.work, "its images", layout.Count, layout.Size())
	if err != nil {
		return nil, err
	}
	errFraction := errors.New("a pixel is not whole")
	err = l.eachGrey(array, layout, tones, func(start int, greys []float64) error {
		for i, grey := range greys {
			whole := uint8(grey + 0.5)
			if math.Abs(grey-float64(whole)) > tones.slack {
				return errFraction
			}
			bytes[start+i] = whole
		}
		return nil
	})
	if err != errFraction {
		return stages.NewImages(layout.Shape, bytes), err
	}
	floats, err := stages.Make[float64](l.ctx, l.work, "its images", layout.Count, layout.Size())
	if err != nil {
		return nil, err
	}
	err = l.eachGrey(array, layout, tones, func(start int, greys []float64) error {
		copy(floats[start:], greys)
		return nil
	})
	return stages.NewImages(layout.Shape, floats), err
}

func brightestUpToDark(pixels []uint8) float64 {
	var brightest uint8
	for _, pixel := range pixels {
		brightest = max(brightest, pixel)
		if brightest >= dark {
			break
		}
	}
	return float64(brightest)
}

func (l *loader) noteIfDark(brightest float64) {
	if brightest > 0 && brightest < dark {
		l.work.Note("the brightest pixel is %v of 255; if that is white, set `range: [0, %[1]v]`", brightest)
	}
}

// tonesOf finds the values of black and white, and refuses values that no pixel can have.
func (l *loader) tonesOf(array *ndarray.Array, layout layout) (tones, error) {
	const overshoot = 1e-3 // of arithmetic on floats from 0 to 1
	low, high, err := l.extremes(array, layout)
	switch {
	case err != nil:
		return tones{}, err
	case l.Range != nil:
		margin := overshoot * math.Abs(l.Range[1]-l.Range[0])
		if low < slices.Min(l.Range)-margin || high > slices.Max(l.Range)+margin {
			l.work.Note("the values run from %.6g to %.6g, and those beyond `range` are clipped", low, high)
		}
		return tones{black: l.Range[0], factor: 255 / (l.Range[1] - l.Range[0])}, nil
	case low < -overshoot: // no rule covers negative values
	case array.Kind == ndarray.Bool, array.Kind == ndarray.Float && high <= 1+overshoot:
		return tones{factor: 255}, nil
	case high <= 255+nearlyWhole:
		l.noteIfDark(high)
		return tones{factor: 1}, nil
	case array.Kind == ndarray.Unsigned && array.Size == 2:
		if high < dark*257 {
			l.work.Note("the brightest pixel is %v of 65535; if that is white, set `range: [0, %[1]v]`", high)
		}
		return tones{factor: 1.0 / 257}, nil
	}
	return tones{}, fmt.Errorf("its values run from %.6g to %.6g, not within 0 to 255; "+
		"say which are black and white, as in `range: [%.6[1]g, %.6[2]g]`", low, high)
}

// extremes returns the lowest and the highest value, with the lowest at most 0.
func (l *loader) extremes(array *ndarray.Array, layout layout) (low, high float64, err error) {
	lows, highs := make([]float64, l.work.Threads()), make([]float64, l.work.Threads())
	buffers := make([][valuesPerBlock]float64, l.work.Threads())
	err = l.work.Each(l.ctx, array.Len(), valuesPerBlock, func(worker, from, to int) error {
		values := buffers[worker][:to-from]
		low, high := lows[worker], highs[worker]
		array.Floats(values, from)
		for i, value := range values {
			if value >= low && value <= high {
				continue
			}
			if !stats.Finite(value) {
				const fix = "replace it, as numpy.nan_to_num does"
				image := (from + i) / layout.Size() / layout.channels
				return fmt.Errorf("image %d (counted from 0) has a pixel that is %v; %s", image, value, fix)
			}
			low, high = min(low, value), max(high, value)
		}
		lows[worker], highs[worker] = low, high
		return nil
	})
	for worker := range lows {
		low, high = min(low, lows[worker]), max(high, highs[worker])
	}
	return low, high, err
}

// eachGrey hands out the pixels in batches, scaled and with their channels merged, and the place of each batch's first.
func (l *loader) eachGrey(array *ndarray.Array, layout layout, tones tones, use func(int, []float64) error) error {
	size := layout.Size() * layout.channels
	batch := max(1, valuesPerBlock/size)
	buffers := make([][]float64, l.work.Threads())
	if err := l.reserve(8 * float64(size) * float64(min(layout.Count, l.work.Threads()))); err != nil {
		return err
	}
	l.work.Expect(layout.Count)
	return l.work.Each(l.ctx, layout.Count, batch, func(worker, from, to int) error {
		if buffers[worker] == nil {
			buffers[worker] = make([]float64, batch*size)
		}
		values := buffers[worker][:(to-from)*size]
		array.Floats(values, from*size)
		for i, value := range values {
			values[i] = tones.of(value)
		}
		l.work.Advance(to - from)
		return use(from*layout.Size(), layout.merge(values, l.pictureTones()))
	})
}

// merge turns the channels of whole images into greys, in place.
func (y layout) merge(values []float64, tones picture.Tones) []float64 {
	if y.channels == 1 {
		return values
	}
	pixelStep, channelStep := y.channels, 1
	if y.planar {
		pixelStep, channelStep = 1, y.Size()
	}
	greys := values[:0]
	for image := values; len(image) > 0; image = image[y.Size()*y.channels:] {
		for pixel := range y.Size() {
			channels := image[pixel*pixelStep:]
			grey := channels[0]
			if y.channels >= 3 {
				grey = tones.Channel.Of(grey, channels[channelStep], channels[2*channelStep])
			}
			if y.channels%2 == 0 {
				alpha := channels[(y.channels-1)*channelStep]
				grey = grey * alpha / 255
				if !tones.OnBlack {
					grey += 255 - alpha
				}
			}
			greys = append(greys, grey)
		}
	}
	return greys
}
