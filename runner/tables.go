package runner

import (
	"errors"
	"slices"

	"github.com/xp/xp/runner/internal/engine"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/runner/internal/store"
	"github.com/xp/xp/stages"
)

// smallTables returns the saved tables of a summary that fit on a screen, by stage.
func smallTables(e *engine.Engine, summary *results.Point) (tables stages.Labelled[*stages.Table], err error) {
	const (
		maxTables  = 3
		maxRows    = 12
		maxColumns = 12
		maxBytes   = 16 << 10
	)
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
