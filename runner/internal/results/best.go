package results

import (
	"math"
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/stages"
)

// Goal is the metric that a sweep minimizes or maximizes.
type Goal struct {
	Metric   string `json:"metric"`
	Maximize bool   `json:"maximize"`
}

// Loss returns a value of the metric as something to minimize.
func (g *Goal) Loss(value float64) float64 {
	if g.Maximize {
		return -value
	}
	return value
}

// ValueAt returns the metric at a point. It is NaN if the point has no number for it, or has failed, also in part.
func (g *Goal) ValueAt(point *Point) float64 {
	metric, _ := point.Metrics.Get(g.Metric)
	value, isNumber := stages.Number(metric)
	if !isNumber || point.Status == Failed || point.FailedInPart() {
		return math.NaN()
	}
	return value
}

// FailedInPart reports whether inner points have failed, and were allowed to. Its metrics then come from the survivors.
func (p *Point) FailedInPart() bool { return p.Status != Failed && len(p.Failures) > 0 }

// Setting is the points that differ in their replicates alone.
type Setting struct {
	Point  int        `json:"point"` // the first of them
	Label  string     `json:"label"` // that point's, without the replicates
	Params Pairs[any] `json:"params"`
	// Value is their mean of the goal's metric. It is NaN if one of them has none.
	Value  float64 `json:"-"`
	N      int     `json:"n"`
	Failed bool    `json:"-"`

	others []int // its points after the first
}

// Best is the setting with the best value.
type Best struct {
	Setting
	Goal
	Mean     Cell          `json:"value"` // the setting's Value, which may be infinite
	Settings int           `json:"settings"`
	Progress []Improvement `json:"progress"`
}

// Improvement is a setting that was better than all before it.
type Improvement struct {
	Setting int  `json:"setting"` // from 1, in the sweep's order
	Value   Cell `json:"value"`
}

// Settings returns the settings of a sweep that has a Goal, in its order.
func (m *Manifest) Settings() (settings []Setting) {
	position := map[digest.Short]int{}
	for point := range m.BriefPoints() {
		var params Pairs[any]
		var facts digest.Key
		for _, param := range point.Params[:len(m.Swept)] {
			if !slices.Contains(m.Replicates, param.Label) {
				params = append(params, param)
				facts.Add(eval.Canonical(param.Value))
			}
		}
		id := facts.Sum().Short()
		if _, known := position[id]; !known {
			position[id] = len(settings)
			label := m.settingLabel(point)
			settings = append(settings, Setting{Point: point.Index, Label: label, Params: params})
		}
		setting := &settings[position[id]]
		if setting.N > 0 {
			setting.others = append(setting.others, point.Index)
		}
		setting.N++
		setting.Value += m.Goal.ValueAt(point)
		setting.Failed = setting.Failed || point.Status == Failed || point.FailedInPart()
	}
	for i := range settings {
		settings[i].Value /= float64(settings[i].N)
	}
	return settings
}

// settingLabel returns a point's label for people to read: without the replicates and the hash, and with null spelt.
func (m *Manifest) settingLabel(point *Point) string {
	label, _, _ := strings.Cut(point.Label, "~")
	var parts []string
	for part := range strings.SplitSeq(label, ",") {
		name, _, _ := strings.Cut(part, "=")
		if value, found := point.Params.Get(name); found && value == nil {
			part = name + "=null"
		}
		if !slices.Contains(m.Replicates, name) {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, ",")
}

// FindBest returns what the header's Best should hold. Of equal settings, the first is the best.
func (m *Manifest) FindBest() (best *Best) {
	if m.Goal == nil {
		return nil
	}
	settings := m.Settings()
	var progress []Improvement
	for i, setting := range settings {
		if math.IsNaN(setting.Value) || best != nil && m.Goal.Loss(setting.Value) >= m.Goal.Loss(best.Value) {
			continue
		}
		mean := Cell{eval.Whole(setting.Value)}
		progress = append(progress, Improvement{i + 1, mean})
		best = &Best{Setting: setting, Goal: *m.Goal, Mean: mean, Settings: len(settings), Progress: progress}
	}
	return best
}
