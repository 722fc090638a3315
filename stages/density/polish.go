package density

import "context"

const (
	patience   = 10 // the steps over which progress is judged
	usualSteps = 30 // for showing progress, since the end is not known
	refresh    = 20 // the steps between measurements of the curvatures
)

// point is a W with what the polish knows of it.
type point struct {
	w                square
	magnitude, value float64 // value is the smoothed L, but for a constant
	ascent           square
}

func (f *laplaceFit) visit(ctx context.Context, w square, smoothing float64) (point, error) {
	m, err := f.all(ctx, w, smoothing, slopes)
	if err != nil {
		return point{}, err
	}
	return point{w, m.magnitude, logDeterminant(w) - m.smoothed, m.ascent()}, nil
}

// polish is L-BFGS in relative coordinates, preconditioned by the Hessian that independent codes would have
// (after Ablin, Cardoso and Gramfort's Picard). gonum's L-BFGS offers neither.
func (f *laplaceFit) polish(ctx context.Context, smoothing float64, until limits) error {
	f.converged = false
	here, err := f.visit(ctx, f.w, smoothing)
	if err != nil {
		return err
	}
	var model quasiNewton
	values := []float64{here.value}
	for step := 0; !f.converged && f.steps() < until.steps; step++ {
		if step%refresh == 0 {
			m, err := f.all(ctx, here.w, smoothing, curvatures)
			if err != nil {
				return err
			}
			model.curvatures = m.statistic
		}
		change := model.direction(here.ascent)
		next, err := f.search(ctx, here, change, smoothing)
		switch {
		case err != nil:
			return err
		case next.value > here.value:
			model.learn(change, here.ascent, next.ascent)
			here = next
			f.w = here.w
			values = append(values, here.value)
			f.recordStep(here.magnitude)
			done, total := f.work.Progress()
			f.work.Advance(int(total-done) / usualSteps)
			f.converged = len(values) > patience && here.value-values[len(values)-1-patience] < until.gain
		case len(model.memory) > 0:
			model.memory = nil
		default:
			f.converged = true // not even the gradient leads higher
		}
	}
	return nil
}

// search shortens a change, in place, until it gains, or gives up. It returns the last point that it tried.
func (f *laplaceFit) search(ctx context.Context, from point, change square, smoothing float64) (to point, err error) {
	w := zeros(change.Rows)
	for range 12 {
		if err := f.move(ctx, w, from.w, change); err != nil {
			return to, err
		}
		to, err = f.visit(ctx, w, smoothing)
		if err != nil || to.value > from.value {
			break
		}
		scale(change.Data, 0.25)
	}
	return to, err
}
