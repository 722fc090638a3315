package chart

import (
	"fmt"

	"gonum.org/v1/plot/vg"
	vgdraw "gonum.org/v1/plot/vg/draw"
)

// legend stands to the right of the data, in room of its own.
type legend struct {
	entries []legendEntry
	width   vg.Length
}

type legendEntry struct {
	label  string
	series int // −1 for none
}

const (
	legendGap    = vg.Length(10)
	legendSample = vg.Length(16)
	legendIndent = legendGap + legendSample + 4
	legendLine   = 1.3 * tickSize
)

// newLegend lists the series that it has room for: the first, or a spread of them if their colours are a gradient.
func (p *Page) newLegend() (l legend) {
	count := len(p.Series)
	if count == 0 || count == 1 && p.Series[0].Label == "" {
		return l
	}
	lines := max(2, int(p.frame.Size().Y/legendLine)-1)
	add := func(label string, series int) {
		label = shorten(label, tickSize, 0.45*p.size.X-legendIndent)
		l.entries = append(l.entries, legendEntry{label, series})
		l.width = max(l.width, legendIndent+style(tickSize).Width(label))
	}
	switch {
	case count <= lines:
		for s, series := range p.Series {
			add(series.Label, s)
		}
	case p.graded():
		lines = min(lines, 7)
		for i := range lines {
			s := i * (count - 1) / (lines - 1)
			add(p.Series[s].Label, s)
		}
	default:
		for s, series := range p.Series[:lines-1] {
			add(series.Label, s)
		}
		add(fmt.Sprintf("and %s more", fixed(float64(count-lines+1), 0, true)), -1)
	}
	return l
}

func (p *Page) drawLegend(c vgdraw.Canvas) {
	c.Rectangle = vg.Rectangle{Max: p.size}
	to, look, label := pen{c}, p.look(), style(tickSize)
	left := p.frame.Max.X + legendGap
	for i, entry := range p.legend.entries {
		y := p.area.Max.Y - (vg.Length(i)+0.5)*legendLine
		writeCentred(c, label, vg.Point{X: p.frame.Max.X + legendIndent, Y: y}, entry.label)
		if entry.series < 0 {
			continue
		}
		colour := p.colour(entry.series)
		switch p.Kind {
		case Bar:
			to.box(rectangle(left+4, y-4, left+legendSample, y+4), opaque(colour))
			continue
		case Line:
			if p.lines[entry.series].low != nil {
				to.box(rectangle(left, y-4, left+legendSample, y+4), translucent(colour, bandOpacity))
			}
			to.line([]vg.Point{{X: left, Y: y}, {X: left + legendSample, Y: y}}, lineWidth, opaque(colour))
		}
		if look.dotted {
			to.dot(vg.Point{X: left + legendSample/2, Y: y}, dotRadius, look.shape(entry.series), opaque(colour))
		}
	}
}
