// Package testimages gives tests the named datasets, each loaded once.
package testimages

import (
	"sync"
	"testing"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/named"
)

// MNIST returns the split "train" or "test".
func MNIST(t testing.TB, split string) *stages.Images {
	t.Helper()
	images, err := load(t, named.MNIST, split)
	if err != nil {
		t.Fatal(err)
	}
	return images
}

// Fashion returns the split "train" or "test" of Fashion-MNIST, and skips the test where that is not installed.
func Fashion(t testing.TB, split string) *stages.Images {
	t.Helper()
	images, err := load(t, named.Fashion, split)
	if err != nil {
		t.Skipf("this test needs Fashion-MNIST (Debian's dataset-fashion-mnist): %v", err)
	}
	return images
}

var loaders sync.Map

func load(t testing.TB, dataset named.Dataset, split string) (*stages.Images, error) {
	loader, _ := loaders.LoadOrStore(dataset.Name+"/"+split, sync.OnceValues(func() (*stages.Images, error) {
		return dataset.Offline().Load(t.Context(), stages.NewWork(1), split)
	}))
	return loader.(func() (*stages.Images, error))()
}
