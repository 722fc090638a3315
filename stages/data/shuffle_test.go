package data

import (
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/random"
	"github.com/xp/xp/stages/internal/slice"
	"github.com/xp/xp/stages/stagetest"
)

func TestShuffledWindowsEqualShuffledCopies(t *testing.T) {
	for stride := 1; stride <= 2; stride++ {
		view := noiseWindows(7, 256, stride, 2)
		copies := stages.NewImages(view.Shape, view.ReadBytes(nil, 0, view.Count)).WithMask(view.Mask())
		got := stagetest.Run(t, shuffle, shuffleIn{Images: view, Seed: 3})
		want := stagetest.Run(t, shuffle, shuffleIn{Images: copies, Seed: 3})
		if !slices.Equal(got.Images.ReadBytes(nil, 0, view.Count), want.Images.ReadBytes(nil, 0, view.Count)) {
			t.Errorf("with a stride of %d they differ", stride)
		}
	}
}

func TestPermutingAMillionEqualsThePlainLoop(t *testing.T) {
	const count = 1_000_003
	got := slice.UpTo(count)
	permute(got, &permuter{stream: random.NewAdditive(5)})

	want, draws := slice.UpTo(count), make([]uint32, count-1)
	stream := random.NewAdditive(5)
	stream.Fill(draws)
	for k, draw := range draws {
		i := count - 1 - k
		j := int(draw) % (i + 1)
		want[i], want[j] = want[j], want[i]
	}
	if !slices.Equal(got, want) {
		t.Error("they differ")
	}
}

func TestTransposeEqualsThePlainOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rows, columns := rapid.IntRange(1, 150).Draw(t, "rows"), rapid.IntRange(1, 30).Draw(t, "columns")
		src := make([]uint8, rows*(columns+2))
		rand.NewChaCha8([32]byte{}).Read(src)
		got, want := make([]uint8, columns*(rows+1)), make([]uint8, columns*(rows+1))
		transpose(got, rows+1, src, columns+2, rows, columns)
		transposePlainly(want, rows+1, src, columns+2, rows, columns)
		if !slices.Equal(got, want) {
			t.Fatal("they differ")
		}
	})
}
