package categorize

import (
	"context"
	"fmt"

	"github.com/xp/xp/stages"
)

// pacing says how [learn] goes through the patches. It affects nothing but speed.
type pacing struct {
	largestBatch int
	// looksAhead is asked before each batch whether to use a [lookahead], given the number of shares in the index.
	looksAhead func(w *stages.Work, shares int) bool
}

var quickest = pacing{largestBatch: 256, looksAhead: lookaheadPays}

// lookaheadPays reports whether a lookahead saves more than it costs. Without a second thread it does so only once the
// index outgrows the processor's cache, since many patches then share each reading of it.
func lookaheadPays(w *stages.Work, shares int) bool {
	const withHelp, alone = 16 << 10, 256 << 10
	return shares >= alone || (shares >= withHelp && w.HasSpareThread())
}

// learn categorizes patches.
func learn(
	ctx context.Context, w *stages.Work, patches *stages.Images, threshold float64, pace pacing,
) (*categories, error) {
	reader := newPatchReader(patches)
	p := choosePooling(reader.shape(), reader.readAfresh)
	if err := w.Reserve(ctx, "the patches to compare", 2*panelWidth*float64(p.pools())); err != nil {
		return nil, err
	}
	c := newCategories(p, threshold, patches.Count)
	source := querySource{reader: reader, pooling: p}
	ahead := newLookahead(c, source, w.Threads())
	// A lookahead copies the categories that two batches change, and those are to take some megabytes at most.
	batch := max(2, min(pace.largestBatch, 1<<20/max(1, p.size())))
	w.Expect(patches.Count)
	for first := 0; first < patches.Count; first += batch {
		before := c.count()
		count := min(batch, patches.Count-first)
		if !pace.looksAhead(w, before*p.pools()) {
			ahead.finish()
			c.takeAll(&source, first, count)
		} else if err := ahead.advance(ctx, w, first, count); err != nil {
			return nil, err
		}
		if first+count == patches.Count {
			ahead.finish()
		}
		// A category is held in the index, and as a sum, which takes three times its room while the sums move.
		if err := w.Reserve(ctx, "the categories", float64(c.count()-before)*float64(30*p.size()+300)); err != nil {
			return nil, fmt.Errorf("%w; lower the threshold, or give fewer patches", err)
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		w.Advance(count)
	}
	return c, nil
}
