package machine

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// leastGrowth is how far the heap may always grow before garbage is collected again.
	leastGrowth = 20 << 20
	// firstGrowth is how far it may grow before the first collection, which most short runs then never reach.
	firstGrowth = 40 << 20
	// smallestHeap is the size that Go assumes for a heap that is smaller.
	smallestHeap = 4 << 20
)

// CollectGarbageLessOften is for a program's main. Go collects whenever the heap has doubled, and a sweep's heap is
// so small that this would take a fifth of its time. Large heaps are not affected, and neither is a GOGC that is set.
func CollectGarbageLessOften() {
	if os.Getenv("GOGC") == "" {
		allowGrowth(smallestHeap, firstGrowth)
	}
}

// allowGrowth sets the collector's pace for a heap of that size, and again after the next collection.
func allowGrowth(heap, growth uint64) {
	percent := 100 * growth / max(heap, smallestHeap)
	debug.SetGCPercent(max(int(percent), 100))
	// The cleanup runs once the next collection has freed this. It holds a pointer, since Go packs small values without
	// pointers together, and frees them only all at once.
	garbage := new(*int)
	runtime.AddCleanup(garbage, func(struct{}) { allowGrowth(liveHeap(), leastGrowth) }, struct{}{})
}

func liveHeap() uint64 {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64()
}
