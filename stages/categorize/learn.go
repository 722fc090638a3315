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
	looksAhead func(w *stages.Work, batchSize, shares int) bool
}

var quickest = pacing{largestBatch: 256, looksAhead: lookaheadPays}

// lookaheadPays reports whether a lookahead saves more than it costs. Without a second thread it does so only once the
// index outgrows the processor's cache, since many patches then share each reading of it. In a small batch it never does.
func lookaheadPays(w *stages.Work, batchSize, shares int) bool {
	const withHelp, alone = 16 << 10, 256 << 10
	if batchSize < together {
		return false
	}
	return shares >= alone || (shares >= withHelp && w.HasSpareThread())
}

// learn categorizes patches.
func learn(
	ctx context.Context, w *stages.Work, patches *stages.Images, threshold float64, pace pacing,
) (*categories, error) {
	reader := newPatchReader(patches)
	p := choosePooling(reader.shape(), reader.readAfresh)
	if err := w.Reserve(ctx, "the patches to compare", panelBytes(p)); err != nil {
		return nil, err
	}
	c := newCategories(p, threshold, patches.Count)
	source := querySource{reader: reader, pooling: p}
	ahead := newLookahead(c, source, w.Threads())
	const mostPixels = 1 << 20 // in a batch, which bounds the memory of a lookahead
	batchSize := max(2, min(pace.largestBatch, mostPixels/max(1, p.size())))
	var reserved, aheadBytes float64
	w.Expect(patches.Count)
	for first := 0; first < patches.Count; first += batchSize {
		count := min(batchSize, patches.Count-first)
		if pace.looksAhead(w, batchSize, c.count()*p.pools()) {
			aheadBytes = lookaheadBytes(p, batchSize)
			if err := ahead.advance(ctx, w, first, count); err != nil {
				return nil, err
			}
		} else {
			ahead.drain()
			c.takeAll(&source, first, count)
		}
		if first+count == patches.Count {
			ahead.drain()
		}
		needed := float64(c.count())*categoryBytes(p) + aheadBytes
		if err := w.Reserve(ctx, "the categories", needed-reserved); err != nil {
			return nil, fmt.Errorf("%w; lower the threshold, or give fewer patches", err)
		}
		reserved = needed
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		w.Advance(count)
	}
	return c, nil
}

// panelBytes returns the least memory that an index takes.
func panelBytes(p pooling) float64 { return 2 * panelWidth * float64(p.pools()) }

// categoryBytes returns the memory for one category. It is held in the index, and as a sum, which takes three times its
// room while the sums move. Each thread's search needs some bytes for it too.
func categoryBytes(p pooling) float64 { return float64(30*p.size() + 1000) }

// lookaheadBytes returns the memory for copies of the categories that two batches change, and for one batch of queries,
// which take no more each.
func lookaheadBytes(p pooling, batchSize int) float64 {
	return panelBytes(p) + 3*float64(batchSize)*categoryBytes(p)
}
