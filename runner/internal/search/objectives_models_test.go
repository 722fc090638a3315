package search

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

// network is the error of a network with one hidden layer, after 40 epochs on 16 points of a curve. Its settings are
// the rate, the momentum, the width, the size of the first weights, and the kind of unit.
func network(x []float64) float64 {
	rate, momentum, width, spread := x[0], x[1], int(x[2]), x[3]
	activate := func(v float64) (value, slope float64) {
		switch {
		case x[4] == 0:
			return v / (1 + math.Abs(v)), 1 / square(1+math.Abs(v))
		case x[4] == 1:
			return math.Sin(v), math.Cos(v)
		case v > 0:
			return v, 1
		}
		return 0, 0
	}
	const in, bias, out, points = 0, 1, 2, 16
	random := rand.New(rand.NewPCG(1, 2))
	units, velocities := make([][3]float64, width), make([][3]float64, width)
	for u := range units {
		units[u] = [3]float64{spread * random.NormFloat64(), spread * random.NormFloat64(), 0.1 * random.NormFloat64()}
	}
	loss := 0.0
	for range 40 {
		loss = 0
		for _, p := range random.Perm(points) {
			input := 2*float64(p)/points - 1
			miss := -math.Sin(4*input) - math.Abs(input)
			for _, unit := range units {
				value, _ := activate(unit[in]*input + unit[bias])
				miss += unit[out] * value
			}
			loss += miss * miss / points
			for u, unit := range units {
				value, slope := activate(unit[in]*input + unit[bias])
				for w, gradient := range [3]float64{unit[out] * slope * input, unit[out] * slope, value} {
					velocities[u][w] = momentum*velocities[u][w] - rate*miss*gradient
					units[u][w] += velocities[u][w]
				}
			}
		}
	}
	return loss
}

// neighbours is the leave-one-out error of a regression on the nearest neighbours, by their number, whether the
// nearer weigh more, and the scales of three of the four features.
func neighbours(x []float64) float64 {
	type example struct {
		features         [4]float64
		target, distance float64
	}
	random := rand.New(rand.NewPCG(1, 2))
	examples := make([]example, 70)
	for i := range examples {
		f := [4]float64{random.Float64(), random.Float64(), random.Float64(), random.Float64()}
		examples[i].features = [4]float64{f[0], 5 * f[1] * x[2], f[2] * x[3], f[3] * x[4]}
		examples[i].target = math.Sin(5*f[0]) + 2*f[1]*f[1] + 0.5*f[2] + 0.1*random.NormFloat64()
	}
	loss := 0.0
	for _, query := range slices.Clone(examples) {
		for i, e := range examples {
			examples[i].distance = 0
			for f := range e.features {
				examples[i].distance += square(e.features[f] - query.features[f])
			}
		}
		slices.SortFunc(examples, func(a, b example) int { return cmp.Compare(a.distance, b.distance) })
		var sum, weights float64
		for _, e := range examples[1:][:int(x[0])] {
			weight := math.Pow(e.distance, -x[1])
			sum += weight * e.target
			weights += weight
		}
		loss += square(sum/weights - query.target)
	}
	return loss / float64(len(examples))
}

// controller is the error with which a PID controller moves a damped spring that it sees with a delay, by its three
// gains and the smoothing of its derivative. High gains make it unstable.
func controller(x []float64) float64 {
	const step, delay = 0.05, 4
	places := make([]float64, delay+1)
	var velocity, integral, derivative, loss float64
	lastMiss := 1.0
	for range 400 {
		place, miss := places[len(places)-1], 1-places[len(places)-1-delay]
		integral += step * miss
		derivative = x[3]*derivative + (1-x[3])*(miss-lastMiss)/step
		lastMiss = miss
		velocity += step * (x[0]*miss + x[1]*integral + x[2]*derivative - 0.6*velocity - place)
		places = append(places, place+step*velocity)
		loss += step * math.Abs(1-place)
	}
	return loss
}

// forecast is the error of Holt-Winters smoothing on a series with a season of 7, by its three rates and its period.
func forecast(x []float64) float64 {
	random := rand.New(rand.NewPCG(1, 2))
	season := make([]float64, int(x[3]))
	var drift, level, trend, loss float64
	for t := range 300 {
		drift += 0.05 + 0.3*random.NormFloat64()
		value := drift + 2*math.Sin(2*math.Pi*float64(t)/7) + 0.5*random.NormFloat64()
		miss := value - level - trend - season[t%len(season)]
		level += trend + x[0]*miss
		trend += x[0] * x[1] * miss
		season[t%len(season)] += x[2] * miss
		loss += miss * miss / 300
	}
	return loss
}

// annealing is the length of a tour of 30 towns that simulated annealing finds, by its first temperature, the share of
// that at which it ends, its kind of move and the move's reach. The least change of a setting gives another tour.
func annealing(x []float64) float64 {
	const towns, steps = 30, 2000
	random := rand.New(rand.NewPCG(1, 2))
	tour := make([][2]float64, towns)
	for i := range tour {
		tour[i] = [2]float64{random.Float64(), random.Float64()}
	}
	length := math.Inf(1)
	for step := range steps {
		next := slices.Clone(tour)
		from := random.IntN(towns - 1)
		part := next[from:min(towns, from+2+random.IntN(int(x[3])))]
		switch x[2] {
		case 0:
			part[0], part[len(part)-1] = part[len(part)-1], part[0]
		case 1:
			slices.Reverse(part)
		default:
			copy(part, append(slices.Clone(part[1:]), part[0]))
		}
		nextLength := 0.0
		for i, town := range next {
			after := next[(i+1)%towns]
			nextLength += math.Sqrt(square(town[0]-after[0]) + square(town[1]-after[1]))
		}
		temperature := x[0] * math.Pow(x[1], float64(step)/steps)
		if nextLength < length+temperature*random.ExpFloat64() {
			tour, length = next, nextLength
		}
	}
	return length
}

// scaling imitates a language model by its size, tokens, rate and dropout. Over a budget it fails. x[4] is idle.
// The first two terms are those of Hoffmann et al. (2022).
func scaling(x []float64) float64 {
	size, tokens, rate, dropout := x[0], x[1], x[2], x[3]
	if size*tokens > 1e20 {
		return math.NaN()
	}
	loss := 406.4*math.Pow(size, -0.34) + 410.7*math.Pow(tokens, -0.28)
	return loss + 0.1*square(math.Log10(rate*math.Pow(size, 0.25)/0.1)) + square(dropout-0.1)
}

// branches chooses one of three optimizers, each of which reads some of the settings and ignores the others.
func branches(x []float64) float64 {
	rate, momentum, epsilon, warmUp, clip := math.Log10(x[1]), x[2], math.Log10(x[3]), x[4], x[5]
	switch x[0] {
	case 0:
		return 0.1 + 0.15*square(rate+1+momentum) + 0.5*square(momentum-0.9)
	case 1:
		return 0.25*square(rate+3.3) + 0.01*square(epsilon+7) + 0.2*math.Exp(-warmUp/2) + 0.05*(1-clip)
	}
	return 0.2 + 0.05*square(rate+2.5) + 0.02*clip
}
