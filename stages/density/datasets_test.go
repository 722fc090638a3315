package density

import (
	"testing"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/testimages"
	"github.com/xp/xp/stages/stagetest"
)

func TestNormalPriorOnMNIST(t *testing.T) {
	out := stagetest.Run(t, density, settings(regions(t, testimages.MNIST(t, "train"), 5, 5), normal))
	wantNear(t, "L", out.LogLikelihood, 9.989692974, 1e-9)
	wantNear(t, "the sparsity", out.Sparsity, 0.503, 5e-4)
	wantNear(t, "the middle filter's centre", out.Encoder.At(12, 12), 9.585916, 1e-6)
	wantNear(t, "the weight to its left", out.Encoder.At(12, 11), -2.787812, 1e-6)
}

// The values are from NumPy: its eigenvalues for the normal prior, and SciPy's L-BFGS, with ever less smoothing, for
// Laplace.
func TestAgainstNumPy(t *testing.T) {
	for name, c := range map[string]struct {
		load            func(testing.TB, string) *stages.Images
		height, width   int
		normal, laplace float64
	}{
		"mnist 5×5":   {testimages.MNIST, 5, 5, 9.989692974, 23.538672},
		"fashion 5×5": {testimages.Fashion, 5, 5, 12.985511150, 24.306827},
		"mnist 3×4":   {testimages.MNIST, 3, 4, 4.298514698, 11.644229},
		"fashion 1×7": {testimages.Fashion, 1, 7, 0.495084809, 3.366053},
	} {
		t.Run(name, func(t *testing.T) {
			images := regions(t, c.load(t, "train"), c.height, c.width)
			wantNear(t, "the normal prior's L", stagetest.Run(t, density, settings(images, normal)).LogLikelihood,
				c.normal, 1e-9)
			if out := stagetest.Run(t, density, settings(images, laplace)); out.LogLikelihood < c.laplace-1e-4 ||
				!out.Converged {
				t.Errorf("Laplace reached %v (converged: %v), want at least %v", out.LogLikelihood, out.Converged,
					c.laplace)
			}
		})
	}
}
