package report

import (
	"math"
	"slices"

	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/stages"
)

// ranking has the points at both ends of a metric, since only the spec's author knows which end is the good one.
type ranking struct{ lowest, highest podium }

// podium keeps the points with the lowest scores. Of equal ones it keeps the first.
type podium struct {
	entries []podiumEntry
	ties    int // how many points have the lowest score
}

type podiumEntry struct {
	score float64
	value any
	point *results.Point
}

const podiumSize = 3

// rank leaves out failed points and NaN, which are never the best.
func (s *survey) rank(point *results.Point) {
	if point.Status == results.Failed {
		return
	}
	for _, metric := range point.Metrics {
		x, isNumber := stages.Number(metric.Value)
		if !isNumber || math.IsNaN(x) {
			continue
		}
		r := s.rankings[metric.Label]
		if r == nil {
			r = new(ranking)
			s.rankings[metric.Label] = r
		}
		r.lowest.add(podiumEntry{score: x, value: metric.Value, point: point})
		r.highest.add(podiumEntry{score: -x, value: metric.Value, point: point})
	}
}

func (p *podium) add(entry podiumEntry) {
	switch {
	case len(p.entries) == 0 || entry.score < p.entries[0].score:
		p.ties = 1
	case entry.score == p.entries[0].score:
		p.ties++
	}
	place := len(p.entries)
	for place > 0 && entry.score < p.entries[place-1].score {
		place--
	}
	if place < podiumSize {
		p.entries = first(slices.Insert(p.entries, place, entry), podiumSize).Items
	}
}

type rankingView struct {
	Metric          string
	Lowest, Highest podiumView
}

type podiumView struct {
	Places   []place
	MoreTies int // points that equal the first, and are not shown
}

type place struct {
	shown
	Point *pointLink
}

// comparedMetrics returns the metrics that are numbers and differ between points. The sweep's goal comes first.
func (s *survey) comparedMetrics() []*column {
	var compared []*column
	for _, c := range s.metrics.all {
		differs := c.low < c.high || c.count > 0 && c.hasNonFinite
		goal := s.header.Goal
		switch {
		case !c.numeric() || !differs:
		case goal != nil && goal.Metric == c.name:
			compared = slices.Insert(compared, 0, c)
		default:
			compared = append(compared, c)
		}
	}
	return compared
}

func (s *survey) rankingViews() []rankingView {
	var views []rankingView
	for _, metric := range first(s.comparedMetrics(), maxListed).Items {
		r := s.rankings[metric.name]
		if r == nil {
			continue
		}
		views = append(views, rankingView{
			Metric:  metric.name,
			Lowest:  r.lowest.view(metric.format(), s.header.Swept),
			Highest: r.highest.view(metric.format(), s.header.Swept),
		})
	}
	return views
}

func (p *podium) view(format cellFormat, swept []string) podiumView {
	view := podiumView{MoreTies: max(0, p.ties-podiumSize)}
	for _, entry := range p.entries {
		view.Places = append(view.Places, place{format.show(entry.value), linkTo(entry.point, swept)})
	}
	return view
}
