package stages

import (
	"sync"
	"testing"
	"time"
)

func TestThreadsThatWaitForMemoryCountAsOneStage(t *testing.T) {
	budget := NewBudget(2, 100)
	first, _ := budget.Start(t.Context(), 0)
	second, _ := budget.Start(t.Context(), 0)
	reserve := func(w *Work, bytes float64) {
		if err := w.Reserve(t.Context(), "it", bytes); err != nil {
			t.Error(err)
		}
	}
	reserve(first, 100)
	var threads sync.WaitGroup
	for range 2 {
		threads.Go(func() { reserve(second, 10) })
	}
	time.Sleep(20 * time.Millisecond) // for both to begin waiting
	first.Finish()
	threads.Wait()
	second.Finish()
	if budget.active != 0 || budget.reserved != 0 {
		t.Errorf("%d stages and %d bytes are left for later stages to wait for", budget.active, budget.reserved)
	}
}
