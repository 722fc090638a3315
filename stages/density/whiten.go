package density

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/matrix"
	"github.com/xp/xp/stages/internal/stats"
)

// Rounding leaves about 1e-16 of C's largest eigenvalue in a direction where the patches do not vary at all.
const singular = 1e-13

const unbounded = "so the likelihood has no maximum"

// whitening returns the symmetric C^(−1/2), or says why the patches have none.
func whitening(ctx context.Context, p patches, m moments) (square, error) {
	if err := checkPixels(p, m); err != nil {
		return square{}, stages.BadSetting("images", "%v", err)
	}
	values, vectors, err := eigen(ctx, m.second)
	if err != nil {
		return square{}, err
	}
	if values[0] <= singular*values[len(values)-1] {
		weights := mat.Col(nil, 0, dense(vectors))
		floats.Mul(weights, weights)
		advice := "use more varied patches, and ones that were not enlarged or heavily blurred"
		if p.IsSigned() {
			advice = "a patch that was normalised always sums to 0, " +
				"so normalize whole images and then cut them; of features, use fewer"
		}
		return square{}, stages.BadSetting("images",
			"pixel %s is a weighted sum of other pixels in every patch, %s; %s", pixelName(p, floats.MaxIdx(weights)),
			unbounded, advice)
	}
	for i := range vectors.Rows {
		for j, value := range values {
			vectors.Row(i)[j] /= math.Sqrt(math.Sqrt(value))
		}
	}
	return times(vectors, vectors.T()), nil
}

// checkPixels looks for the causes of a singular C that have a plainer name than an eigenvector.
func checkPixels(p patches, m moments) error {
	c, size := m.second, p.Size()
	if slices.ContainsFunc(c.Data, func(x float64) bool { return !stats.Finite(x) }) {
		return errors.New("some pixels are huge or not numbers; scale the images to their levels")
	}
	if filled := m.filledCount(); filled < size {
		return fmt.Errorf(
			"only %d of the %d patches are not blank, too few for %d pixels, %s; use more patches, or smaller ones",
			filled, p.Count, size, unbounded)
	}
	var constant []int
	for i := range size {
		if c.At(i, i) == 0 || p.mean != nil && math.Sqrt(c.At(i, i)) < 1e-9*math.Abs(p.mean[i]) {
			constant = append(constant, i)
		}
	}
	if len(constant) > 0 {
		which, value := "pixel "+pixelName(p, constant[0])+" is", "0"
		if len(constant) > 1 {
			which = fmt.Sprintf("%d pixels, from %s on, are", len(constant), pixelName(p, constant[0]))
		}
		if p.mean != nil {
			value = "the same"
		}
		return fmt.Errorf(
			"%s %s in every patch, %s; use crop to leave out what never changes, or take patches with regions", which,
			value, unbounded)
	}
	for i := range size {
		for j := range i {
			if c.At(i, i)+c.At(j, j)-2*c.At(i, j) <= 1e-15*c.At(i, i) {
				return fmt.Errorf("pixels %s and %s are equal in every patch, %s; use more varied patches, "+
					"and ones that were not enlarged", pixelName(p, j), pixelName(p, i), unbounded)
			}
		}
	}
	return nil
}

func pixelName(p patches, variable int) string {
	pixel := p.inside()[variable]
	return fmt.Sprintf("<%d,%d>", pixel/p.Width+1, pixel%p.Width+1)
}

// eigen returns a symmetric matrix's eigenvalues, smallest first, and its eigenvectors as columns.
// gonum cannot be interrupted, so it is left behind if ctx ends.
func eigen(ctx context.Context, c square) (values []float64, vectors square, err error) {
	var decomposition mat.EigenSym
	done := make(chan bool, 1)
	go func() { done <- decomposition.Factorize(mat.NewSymDense(c.Rows, c.Data), true) }()
	select {
	case <-ctx.Done():
		return nil, square{}, ctx.Err()
	case ok := <-done:
		if !ok {
			return nil, square{}, errors.New("the eigenvalues of the patches' second moments could not be found")
		}
	}
	vectors = matrix.New[float64](c.Rows, c.Rows)
	decomposition.VectorsTo(dense(vectors))
	return decomposition.Values(nil), vectors, nil
}
