package data

import (
	"context"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/random"
	"github.com/xp/xp/stages/internal/slice"
)

// shuffleTable gives column c the order that pixel c of as many images would get.
func shuffleTable(ctx context.Context, w *stages.Work, table *stages.Table, seed int) (*stages.Table, error) {
	count := table.Len()
	bytes := float64(table.MemorySize()) + 8*float64(count)*float64(w.Threads())
	if err := w.Reserve(ctx, "shuffling", bytes); err != nil {
		return nil, err
	}
	columns := make([]*stages.Cells, len(table.Columns))
	err := w.Each(ctx, len(columns), 1, func(_, c, _ int) error {
		stream := random.NewAdditive(seed).After((1 + c) * max(0, count-1))
		order := slice.UpTo(count)
		permute(order, &permuter{stream: stream})
		reader := table.Reader(c)
		columns[c] = new(stages.Cells)
		columns[c].Grow(count)
		for _, row := range order {
			reader.AppendTo(columns[c], row)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return stages.TableOf(table.Names(), columns), nil
}
