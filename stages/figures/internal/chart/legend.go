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
	count := len(p.Labels)
	if count == 0 || count == 1 && p.Labels[0] == "" {
		return l
	}
	lines := max(2, int(p.frame.Size().Y/legendLine)-1)
	share := vg.Length(0.45)
	if p.Columns > 1 {
		share = 0.3
	}
	add := func(label string, series int) {
		label = shorten(label, tickSize, share*p.size.X-legendIndent)
		l.entries = append(l.entries, legendEntry{label, series})
		l.width = max(l.width, legendIndent+style(tickSize).Width(label))
	}
	switch {
	case count <= lines:
		for s, label := range p.Labels {
			add(label, s)
		}
	case p.graded():
		lines = min(lines, 7)
		for i := range lines {
			s := i * (count - 1) / (lines - 1)
			add(p.Labels[s], s)
		}
	default:
		for s, label := range p.Labels[:lines-1] {
			add(label, s)
		}
		add(fmt.Sprintf("and %s more", fixed(float64(count-lines+1), 0, true)), -1)
	}
	return l
}

func (p *Page) drawLegend(c vgdraw.Canvas) {
	c.Rectangle = vg.Rectangle{Max: p.size}
	for i, entry := range p.legend.entries {
		y := p.area.Max.Y - (vg.Length(i)+0.5)*legendLine
		writeCentred(c, style(tickSize), vg.Point{X: p.frame.Max.X + legendIndent, Y: y}, entry.label)
		if entry.series >= 0 {
			p.paintSample(pen{c}, entry.series, p.frame.Max.X+legendGap, y)
		}
	}
}

// paintSample shows what a series's marks look like.
func (p *Page) paintSample(to painter, series int, left, y vg.Length) {
	colour := p.colour(series)
	right := left + legendSample
	switch p.Kind {
	case Bar, Box:
		to.box(rectangle(left+4, y-4, right, y+4), opaque(colour))
		return
	case Line:
		if p.hasBand(series) {
			to.box(rectangle(left, y-4, right, y+4), translucent(colour, bandOpacity))
		}
		to.line([]vg.Point{{X: left, Y: y}, {X: right, Y: y}}, lineWidth, opaque(colour))
	}
	if p.look.dotted {
		to.dot(vg.Point{X: left + legendSample/2, Y: y}, dotRadius, p.look.shape(series), opaque(colour))
	}
}

func (p *Page) hasBand(series int) bool {
	for _, panel := range p.panels {
		for s, l := range panel.lines {
			if panel.Series[s].Index == series && l.hasBand() {
				return true
			}
		}
	}
	return false
}
