package runner

import (
	"errors"
	"slices"

	"github.com/xp/xp/runner/internal/engine"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/runner/internal/store"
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
		best.Value, _ = stages.Number(step.Value.Value)
		best.Progress = append(best.Progress, Improvement{step.Setting, best.Value})
	}
	return best
}

// smallTables returns the saved tables of a summary that fit on a screen, by stage.
func smallTables(e *engine.Engine, summary *results.Point) (tables stages.Labelled[*stages.Table], err error) {
	const maxTables, maxRows, maxColumns, maxBytes = 3, 12, 12, 16 << 10
	if summary == nil {
		return nil, nil
	}
	for i := range summary.Steps {
		step := &summary.Steps[i]
		output := step.Output("table")
		if output == nil || output.Stored.Size > maxBytes || !slices.Contains(step.Saved, output.Name) {
			continue
		}
		value, err := e.Value(step, output.Name)
		if errors.Is(err, store.ErrDamaged) {
			return nil, err
		}
		table, isTable := value.(*stages.Table)
		if isTable && table.Len() <= maxRows && len(table.Columns) <= maxColumns {
			tables = append(tables, stages.Entry[*stages.Table]{Label: results.StageName(step.Stage), Value: table})
		}
	}
	return tables[max(0, len(tables)-maxTables):], nil // later ones are made from earlier ones
}
