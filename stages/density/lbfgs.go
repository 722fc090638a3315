package density

import (
	"math"
	"slices"
)

const (
	remembered     = 10 // steps
	leastCurvature = 0.05
)

// quasiNewton estimates the inverse of −L's Hessian.
type quasiNewton struct {
	curvatures square
	memory     []secant
}

// secant is one step, the fall in the gradient along it, and their dot product.
type secant struct {
	change, fall square
	curvature    float64
}

func (q *quasiNewton) learn(change, before, after square) {
	fall := clone(before)
	addScaled(fall.Data, -1, after.Data)
	if curvature := dot(change.Data, fall.Data); curvature > 0 {
		q.memory = append(q.memory, secant{change, fall, curvature})
		q.memory = q.memory[max(0, len(q.memory)-remembered):]
	}
}

// direction returns the estimate times the gradient, by the two-loop recursion.
func (q *quasiNewton) direction(ascent square) square {
	result, shares := clone(ascent), make([]float64, len(q.memory))
	for i, s := range slices.Backward(q.memory) {
		shares[i] = dot(s.change.Data, result.Data) / s.curvature
		addScaled(result.Data, -shares[i], s.fall.Data)
	}
	result = q.precondition(result)
	if n := len(q.memory); n > 0 {
		latest := q.memory[n-1]
		scale(result.Data, latest.curvature/dot(latest.fall.Data, q.precondition(latest.fall).Data))
	}
	for i, s := range q.memory {
		addScaled(result.Data, shares[i]-dot(s.fall.Data, result.Data)/s.curvature, s.change.Data)
	}
	return result
}

// precondition divides by a Hessian in which entry (i, j) is coupled to (j, i) alone: a block [a 1; 1 b] for each pair.
func (q *quasiNewton) precondition(g square) square {
	result := zeros(g.Rows)
	for i := range g.Rows {
		result.Set(i, i, g.At(i, i)/(1+q.curvatures.At(i, i)))
		for j := range i {
			a, b := q.curvatures.At(i, j), q.curvatures.At(j, i)
			lowest := float64((a + b - math.Sqrt(float64((a-b)*(a-b))+4)) / 2)
			lift := max(0, leastCurvature-lowest)
			a, b = a+lift, b+lift
			determinant := float64(a*b) - 1
			result.Set(i, j, (float64(b*g.At(i, j))-g.At(j, i))/determinant)
			result.Set(j, i, (float64(a*g.At(j, i))-g.At(i, j))/determinant)
		}
	}
	return result
}
