package categorize

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/stagetest"
)

// noise returns sparse random features with one of three labels, which they say nothing about: every prediction is a
// close call.
func noise(seed uint64, rows, columns int) *stages.Array {
	random := rand.New(rand.NewPCG(seed, 0))
	array := &stages.Array{Rows: rows, Columns: columns}
	for range rows {
		array.Labels.Codes = append(array.Labels.Codes, random.Int32N(3))
		for c := range columns {
			array.Doubles = append(array.Doubles, random.Float64()*float64(max(1-c, random.IntN(2))))
		}
	}
	return array
}

func rowsOfArray(a *stages.Array) [][]float64 {
	return slices.Collect(slices.Chunk(a.Doubles, a.Columns))
}

// predictions puts the test labels and the table of mistakes together again.
func predictions(test *stages.Array, out classifyOut) (predicted []int) {
	for _, code := range test.Labels.Codes {
		predicted = append(predicted, int(code))
	}
	for _, row := range out.Mistakes.AllRows() {
		predicted[row[0].(int)] = row[2].(int)
	}
	return predicted
}

func TestVoteEqualsThePlainMethod(t *testing.T) {
	train, test := noise(1, 500, 30), noise(2, 100, 30)
	for _, neighbors := range []int{1, 4, 9, math.MaxInt} {
		got := predictions(test,
			stagetest.Run(t, classify, classifyIn{Train: train, Test: test, Method: "similar", Neighbors: neighbors}))
		for i, row := range rowsOfArray(test) {
			votes := make([]float64, 3)
			for _, m := range plainBest(row, rowsOfArray(train), neighbors) {
				votes[train.Labels.Codes[m.k]] += m.similarity
			}
			if want := floats.MaxIdx(votes); got[i] != want {
				t.Fatalf("%d neighbours, sample %d: got %d, want %d", neighbors, i, got[i], want)
			}
		}
	}
}

func plainRoots(a *stages.Array) *mat.Dense {
	x := mat.NewDense(a.Rows, a.Columns, nil)
	x.Apply(func(i, j int, _ float64) float64 { return math.Sqrt(a.At(i, j) / plainSum(a.Row(nil, i))) }, x)
	return x
}

func TestRidgeEqualsThePlainMethod(t *testing.T) {
	const penalty = 0.3
	for _, shape := range [][2]int{{gramBatch + 5, 40}, {70*rowBlock + 3, 5}, {60, 150}, {3, 3}} {
		train, test := noise(3, shape[0], shape[1]), noise(4, 300, shape[1])
		x, y := plainRoots(train), mat.NewDense(train.Rows, 3, nil)
		for i, code := range train.Labels.Codes {
			y.Set(i, int(code), 1)
		}
		var gram, sums, weights, scores mat.Dense
		gram.Mul(x.T(), x)
		gram.Add(&gram, mat.NewDiagDense(train.Columns, slices.Repeat([]float64{penalty}, train.Columns)))
		sums.Mul(x.T(), y)
		if err := weights.Solve(&gram, &sums); err != nil {
			t.Fatal(err)
		}
		scores.Mul(plainRoots(test), &weights)
		out := stagetest.Run(t, classify, classifyIn{Train: train, Test: test, Method: "ridge", Penalty: penalty})
		for i, got := range predictions(test, out) {
			if row := scores.RawRowView(i); row[got] < floats.Max(row)-1e-5 {
				t.Fatalf("%v, sample %d: got %d for the scores %v", shape, i, got, row)
			}
		}
	}
}

// At the least squared hinge loss, the gradient xᵀ·(shortfall of each score) + penalty·weights is zero.
func TestRefitsReachTheLeastHingeLoss(t *testing.T) {
	const penalty = 0.3
	for _, shape := range [][2]int{{90, 40}, {40, 90}} {
		array, w := noise(5, shape[0], shape[1]), stages.NewWork(2)
		train, _ := samplesOf(t.Context(), w, "train", array)
		p := problem{train: train, classes: 3, known: classesOf(train).of(train)}
		r, err := newRegression(t.Context(), w, train, penalty)
		if err != nil {
			t.Fatal(err)
		}
		gradient := func(refits int) float64 {
			fitted, err := p.fit(t.Context(), w, r, refits)
			if err != nil {
				t.Fatal(err)
			}
			var shortfalls, sums mat.Dense
			weights := mat.NewDense(fitted.Rows, 3, converted[float64](fitted).Data)
			shortfalls.Mul(plainRoots(array), weights)
			shortfalls.Apply(func(i, class int, score float64) float64 {
				if class == p.known[i] {
					return min(0, score-1)
				}
				return max(0, score)
			}, &shortfalls)
			sums.Mul(plainRoots(array).T(), &shortfalls)
			weights.Scale(penalty, weights)
			sums.Add(&sums, weights)
			return mat.Norm(&sums, 2)
		}
		if before, after := gradient(0), gradient(100); before < 0.01 || after > 1e-4 {
			t.Errorf("%v: the gradient went from %g to %g", shape, before, after)
		}
	}
}

func withWords(images *stages.Images, words []string, codes ...int32) *stages.Images {
	return images.WithLabels(stages.Labels{Codes: codes, Words: words}, nil)
}

func TestScoreGoesByWhatLabelsMean(t *testing.T) {
	train := withWords(imagesOf(1, 2, 9, 1, 1, 9, 0, 0), []string{"left", "right"}, 0, 1, 1)
	test := withWords(imagesOf(1, 2, 0, 5, 5, 0, 1, 7, 0, 0), []string{"right", "odd", "left"}, 0, 2, 1, 0)
	for _, method := range []string{"similar", "ridge"} {
		out := notes(t, classify, classifyIn{train, test, method, 5, 0.1, 2, test}, "train lacks 1 of the labels")
		if want := [][]any{{2, "odd", "right"}, {3, "right", "left"}}; out.Accuracy != 0.5 ||
			!reflect.DeepEqual(out.Mistakes.AllRows(), want) {
			t.Errorf("%s: got an accuracy of %v, and %v", method, out.Accuracy, out.Mistakes.AllRows())
		}
		want := [][]any{
			{"left", "left", 1}, {"left", "odd", 0}, {"left", "right", 0},
			{"odd", "left", 0}, {"odd", "odd", 0}, {"odd", "right", 1},
			{"right", "left", 1}, {"right", "odd", 0}, {"right", "right", 1},
		}
		if !reflect.DeepEqual(out.Confusion.AllRows(), want) || len(out.Figure.Pictures) != 1 {
			t.Errorf("%s: got the confusion %v", method, out.Confusion.AllRows())
		}
	}
}

func TestALabelIsTheSameAsANumberAndAsAWord(t *testing.T) {
	words := withWords(imagesOf(1, 2, 9, 1, 1, 9, 5, 5), []string{"10", "7", "x"}, 0, 1, 2)
	numbers := withWords(imagesOf(1, 2, 1, 9, 9, 1), nil, 7, 10)
	if out := stagetest.Run(t, classify, classifyIn{words, numbers, "similar", 1, 0.1, 0, nil}); out.Accuracy != 1 {
		t.Errorf("trained on words: got an accuracy of %v", out.Accuracy)
	}
	out := notes(t, classify, classifyIn{numbers, words, "similar", 1, 0.1, 0, nil}, "train lacks 1 of the labels")
	if out.Accuracy != 2.0/3 {
		t.Errorf("trained on numbers: got an accuracy of %v", out.Accuracy)
	}
}

func TestClassifyOnePixel(t *testing.T) {
	for _, method := range []string{"similar", "ridge"} {
		for _, pixel := range []uint8{0, 200} {
			one := withWords(imagesOf(1, 1, pixel), nil, 7)
			if out := stagetest.Run(t, classify, classifyIn{one, one, method, 5, 0.1, 2, one}); out.Accuracy != 1 ||
				len(out.Mistakes.AllRows()) != 0 {
				t.Errorf("%s, pixel %d: got an accuracy of %v", method, pixel, out.Accuracy)
			}
		}
	}
}

func TestClassifyRefuses(t *testing.T) {
	good, endless := noise(1, 5, 4), noise(1, 5, 4)
	twins := withWords(imagesOf(1, 4, slices.Repeat([]uint8{1}, 16)...), nil, 0, 1, 0, 1)
	endless.Doubles[9] = math.Inf(-1)
	refuses(t, classify, classifyIn{Train: good, Test: endless}, "row 2 of test holds -Inf")
	refuses(t, classify, classifyIn{Train: imagesOf(1, 4), Test: good}, "train is empty")
	refuses(t, classify, classifyIn{Train: good, Test: imagesOf(1, 4, 1, 2, 3, 4)}, "test has no labels")
	refuses(t, classify, classifyIn{Train: good, Test: withWords(imagesOf(2, 2, 1, 2, 3, 4), nil, 0)},
		"test has images of 2×2 and train has rows of 4 numbers")
	refuses(t, classify, classifyIn{Train: good, Test: good, Images: twins}, "4 images for 5 test samples")
	refuses(t, classify, classifyIn{Train: twins, Test: twins, Method: "ridge", Penalty: 1e-300}, "raise it")
}

// Features in 32 bits are read in place, and all others are copied.
func TestRidgeGivesTheSameBitsForAnyStorageAndThreads(t *testing.T) {
	doubles := noise(6, 70*rowBlock+3, 21)
	singles := &stages.Array{Rows: doubles.Rows, Columns: doubles.Columns, Labels: doubles.Labels}
	for i, value := range doubles.Doubles {
		singles.Singles = append(singles.Singles, float32(value))
		doubles.Doubles[i] = float64(float32(value))
	}
	weights := func(array *stages.Array, threads int) []float32 {
		w := stages.NewWork(threads)
		train, _ := samplesOf(t.Context(), w, "train", array)
		p := problem{train: train, classes: 3, known: classesOf(train).of(train)}
		r, err := newRegression(t.Context(), w, train, 0.3)
		if err != nil {
			t.Fatal(err)
		}
		fitted, err := p.fit(t.Context(), w, r, 2)
		if err != nil {
			t.Fatal(err)
		}
		return fitted.Data
	}
	if copied, inPlace := weights(doubles, 1), weights(singles, 3); !slices.Equal(copied, inPlace) {
		t.Errorf("got %v from a copy, and %v in place", copied, inPlace)
	}
}
