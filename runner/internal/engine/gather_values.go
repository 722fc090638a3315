package engine

import (
	"context"
	"fmt"
	"iter"

	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
)

// gather loads an output at every point, and joins the values.
func (g *gatherer) gather(
	ctx context.Context, w *stages.Work, wanted plan.Reference, as *stages.Type, member string,
) (stages.Value, error) {
	name := wanted.Stage + "." + wanted.Output
	if as.Gather == nil {
		const message = "%s differs from point to point, and a summary cannot join values of type %s"
		return nil, fmt.Errorf(message, name, as.Name)
	}
	var problems gravestError
	var points []stages.AtPoint
	var folder *stages.File
	for batch := range g.batches(wanted) {
		problems.add(w.Each(ctx, len(batch), 1, func(_, i, _ int) error {
			problems.add(g.loadPart(ctx, w, batch[i], as, member))
			return nil
		}))
		for _, each := range batch {
			points = append(points, each.AtPoint)
		}
		if as == stages.FileType && problems.get() == nil { // a folder can grow as it goes, in a third of the memory
			folder = withFiles(folder, points)
			points = points[:0]
		}
	}
	if err := problems.get(); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if folder != nil {
		folder.Origin = name
		return folder, nil
	}
	return as.Gather(points)
}

// batches yields an output's parts, as many at a time as keep the threads busy.
func (g *gatherer) batches(wanted plan.Reference) iter.Seq[[]*part] {
	const batchSize = 256
	return func(yield func([]*part) bool) {
		var batch []*part
		for each := range g.parts(wanted) {
			if len(batch) == batchSize {
				if !yield(batch) {
					return
				}
				batch = nil
			}
			batch = append(batch, each)
		}
		yield(batch)
	}
}

// withFiles returns a folder, which may be nil at first, with the files of some more points.
func withFiles(folder *stages.File, points []stages.AtPoint) *stages.File {
	joined, _ := stages.FileType.Gather(points) // any files can be joined
	more := joined.(*stages.File)
	if folder == nil {
		return more
	}
	folder.Entries = append(folder.Entries, more.Entries...)
	return folder
}

// loadPart fills in a part's value, and reserves the memory that it keeps. What reading it needs besides is given
// back at once, so it counts only against what is left.
func (g *gatherer) loadPart(ctx context.Context, w *stages.Work, p *part, as *stages.Type, member string) (err error) {
	left, _ := w.Provisions().Grant.MemoryLeft()
	if err := w.Reserve(ctx, "the values of all points", float64(p.source.ref.Size)); err != nil {
		return err
	}
	own := stages.WorkFor(&driver.Provisions{Grant: driver.NewFixedGrant(1, left)})
	p.Value, err = g.values.load(ctx, own, p.source, as, member)
	if err != nil {
		return fmt.Errorf("at %s: %w", p.Label, err)
	}
	if table, isTable := p.Value.(*stages.Table); isTable {
		return w.Reserve(ctx, "the tables of all points", float64(table.MemorySize()-p.source.ref.Size))
	}
	return nil
}
