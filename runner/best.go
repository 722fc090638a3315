package runner

import (
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/stages"
)

// Setting is the points of a sweep that differ in their replicates alone.
type Setting struct {
	Point  int                  // the first of them
	Label  string               // without the replicates
	Params stages.Labelled[any] // the swept ones, without the replicates
	Value  float64              // their mean of the metric; NaN if one of them has failed or has none
	N      int
}

// Best is the setting that does best by a sweep's minimize or maximize.
type Best struct {
	Setting
	Metric   string
	Maximize bool
	Progress []Improvement // which ends with this setting
}

// Improvement is a setting that was better than all before it.
type Improvement struct {
	Setting int // from 1, in the sweep's order
	Value   float64
}

// Settings returns the settings in the sweep's order, or nil if it has neither minimize nor maximize.
func (r *Results) Settings() (settings []Setting) {
	if r.manifest.Goal == nil {
		return nil
	}
	for _, setting := range r.manifest.Settings() {
		settings = append(settings, settingOf(setting))
	}
	return settings
}

func settingOf(s results.Setting) Setting {
	return Setting{Point: s.Point, Label: s.Label, Params: stages.Labelled[any](s.Params), Value: s.Value, N: s.N}
}

func bestOf(recorded *results.Best) *Best {
	if recorded == nil {
		return nil
	}
	best := &Best{Setting: settingOf(recorded.Setting), Metric: recorded.Metric, Maximize: recorded.Maximize}
	for _, step := range recorded.Progress {
		value, _ := stages.Number(step.Value.Value)
		best.Progress = append(best.Progress, Improvement{Setting: step.Setting, Value: value})
		best.Value = value // the last improvement is the best setting
	}
	return best
}
