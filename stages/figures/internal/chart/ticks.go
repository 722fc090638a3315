package chart

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"

	"github.com/xp/xp/stages/draw"
)

// ruler is the room that an axis has for its ticks' labels.
type ruler struct {
	length vg.Length
	across bool // the labels stand side by side, not one above another
}

const (
	tickSpacing = vg.Length(26) // at the least, between round numbers
	labelSpace  = vg.Length(5)  // at the least, between labels
)

var roundDigits = []int64{1, 2, 5}

// fits reports whether the ticks' labels keep apart, and their centres at least spacing.
func (r ruler) fits(ticks []plot.Tick, spacing vg.Length) bool {
	ticks = slices.DeleteFunc(slices.Clone(ticks), plot.Tick.IsMinor)
	for i := 1; i < len(ticks); i++ {
		need := tickSize + 1
		if r.across {
			need = (style(tickSize).Width(ticks[i-1].Label)+style(tickSize).Width(ticks[i].Label))/2 + labelSpace
		}
		if vg.Length(math.Abs(ticks[i].Value-ticks[i-1].Value))*r.length < max(need, spacing) {
			return false
		}
	}
	return true
}

// ticks returns round numbers, as many as have room. A tick's Value is its place, from 0 to 1.
func (s *scale) ticks(r ruler) []plot.Tick {
	if !s.Log {
		return s.evenTicks(r, s.low, s.high)
	}
	low := math.Pow(10, s.low)
	high := min(math.Pow(10, s.high), math.MaxFloat64)
	if high < 10*low {
		return s.evenTicks(r, low, high)
	}
	return s.logTicks(r)
}

// evenTicks tries steps of 1, 2 and 5 times a power of ten, from the smallest.
func (s *scale) evenTicks(r ruler, low, high float64) (ticks []plot.Tick) {
	exponent := int(math.Floor(math.Log10(max(high/2-low/2, 1e-305)))) - 1
	if s.Whole && math.Floor(high) >= low {
		exponent = max(0, exponent)
	}
	spacing := tickSpacing
	if r.across {
		spacing *= 1.4
	}
	for ; ; exponent++ {
		for _, digit := range roundDigits {
			step := decimal(digit, exponent)
			var values []float64
			for i := int64(math.Floor(low / step)); i <= int64(math.Ceil(high/step)); i++ {
				if value := decimal(i*digit, exponent); s.shows(value) {
					values = append(values, value)
				}
			}
			if len(values) < 2 && len(ticks) > 0 {
				return ticks // crowded, but an axis needs two
			}
			ticks = s.ticksAt(values, formatEven(values, exponent))
			if r.fits(ticks, spacing) {
				return ticks
			}
		}
	}
}

// logTicks labels 1, 2 and 5 in each decade if there is room, or else every so many decades.
func (s *scale) logTicks(r ruler) []plot.Tick {
	first, last := int(math.Floor(s.low)), int(math.Ceil(s.high))
	within := func(digits []int64, every int) (values []float64) {
		for exponent := first; exponent <= last; exponent++ {
			for _, digit := range digits {
				value := decimal(digit, exponent)
				if exponent%every == 0 && s.shows(value) && (!s.Whole || value >= 1) {
					values = append(values, value)
				}
			}
		}
		return values
	}
	values := within(roundDigits, 1)
	for every := 1; !r.fits(s.ticksAt(values, formatEach(values)), 0.7*tickSpacing); every++ {
		fewer := within([]int64{1}, every)
		if len(fewer) < 2 {
			values = []float64{values[0], values[len(values)-1]}
			break
		}
		values = fewer
	}
	ticks := s.ticksAt(values, formatEach(values))
	if r.length/vg.Length(s.high-s.low) > tickSpacing {
		minor := within([]int64{1, 2, 3, 4, 5, 6, 7, 8, 9}, 1)
		minor = slices.DeleteFunc(minor, func(v float64) bool { return slices.Contains(values, v) })
		ticks = append(ticks, s.ticksAt(minor, make([]string, len(minor)))...)
	}
	return ticks
}

// dataTicks returns a tick at each of a few short numbers, such as a sweep's, or nil if that would not be tidy.
func (s *scale) dataTicks(r ruler, values []float64) []plot.Tick {
	values = slices.DeleteFunc(values, func(v float64) bool { return !s.shows(v) })
	labels := formatEach(values)
	ticks := s.ticksAt(values, labels)
	long := slices.ContainsFunc(labels, func(label string) bool { return len(label) > 7 })
	if len(values) == 0 || long || !r.fits(ticks, 0) {
		return nil
	}
	return ticks
}

// categoryTicks labels every so many categories: as many as r has room for.
func (s *scale) categoryTicks(r ruler, widest vg.Length) (ticks []plot.Tick) {
	count := len(s.Categories)
	for n := 0; ; n++ {
		every := int(decimal(roundDigits[n%len(roundDigits)], n/len(roundDigits)))
		if vg.Length((count-1)/every)*labelSpace > r.length {
			continue // too many to be worth measuring
		}
		ticks = ticks[:0]
		for i := 0; i < count; i += every {
			label := shorten(s.Categories[i], tickSize, widest)
			ticks = append(ticks, plot.Tick{Value: s.at(float64(i)), Label: label})
		}
		if r.fits(ticks, 0) {
			return ticks
		}
	}
}

func (s *scale) ticksAt(values []float64, labels []string) []plot.Tick {
	ticks := make([]plot.Tick, len(values))
	for i, value := range values {
		ticks[i] = plot.Tick{Value: min(max(s.at(value), 0), 1), Label: labels[i]}
	}
	return ticks
}

// formatEven writes multiples of 10^exponent alike: all with the same decimals, or all with exponents.
func formatEven(values []float64, exponent int) []string {
	labels := make([]string, len(values))
	largest := draw.Largest(values)
	for i, value := range values {
		if largest >= 1e7 && exponent > 2 || largest < 1e-3 {
			labels[i] = scientific(value)
		} else {
			labels[i] = fixed(value, max(0, -exponent), largest >= 1e4)
		}
	}
	return labels
}

// formatEach writes each number in its shortest form; if one needs an exponent, all have one.
func formatEach(values []float64) []string {
	extreme := slices.ContainsFunc(values, func(v float64) bool {
		return v != 0 && math.Abs(v) < 1e-4 || math.Abs(v) >= 1e7
	})
	labels := make([]string, len(values))
	largest := draw.Largest(values)
	for i, value := range values {
		if extreme {
			labels[i] = scientific(value)
		} else {
			labels[i] = fixed(value, -1, largest >= 1e4)
		}
	}
	return labels
}

func fixed(value float64, decimals int, grouped bool) string {
	text := strconv.FormatFloat(math.Abs(value), 'f', decimals, 64)
	for end := strings.IndexByte(text+".", '.') - 3; grouped && end > 0; end -= 3 {
		text = text[:end] + "," + text[end:]
	}
	if value < 0 {
		return "−" + text
	}
	return text
}

func scientific(value float64) string {
	if value == 0 {
		return "0"
	}
	return tidyExponent.Replace(strconv.FormatFloat(value, 'e', -1, 64))
}

var tidyExponent = strings.NewReplacer("e+00", "", "e+0", "e", "e+", "e", "e-0", "e−", "-", "−")
