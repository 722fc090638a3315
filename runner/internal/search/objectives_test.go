package search

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// objective is a function to minimize. None goes below 0, and NaN is a failed trial.
type objective struct {
	name    string
	space   Space
	loss    func(x []float64) float64
	noise   float64 // the standard deviation of what is added to each result
	crashes float64 // the share of trials that fail whatever their setting
}

func uniform(low, high float64) Dimension    { return Dimension{Uniform, low, high} }
func logUniform(low, high float64) Dimension { return Dimension{LogUniform, low, high} }
func integer(low, high float64) Dimension    { return Dimension{Integer, low, high} }
func box(n int, low, high float64) Space     { return slices.Repeat(Space{uniform(low, high)}, n) }
func square(x float64) float64               { return x * x }

// tunedOn are the objectives that the sampler's constants were chosen on.
var tunedOn = []objective{
	{name: "branin", space: Space{uniform(-5, 10), uniform(0, 15)}, loss: branin},
	{name: "hartmann", space: box(6, 0, 1), loss: hartmann},
	{name: "rosenbrock", space: box(4, -2, 2), loss: rosenbrock},
	{name: "training", loss: training,
		space: Space{logUniform(1e-6, 1), logUniform(1e-7, 0.1), integer(1, 8), Among(3), uniform(0, 1)}},
	{name: "ackley", space: box(5, -10, 20), loss: ackley},
	{name: "brink", space: Space{logUniform(1e-5, 10), uniform(0, 1), uniform(0, 1), Among(2)}, loss: brink},
	{name: "noisy", space: bowlSpace, loss: bowl, noise: 0.05},
	{name: "flaky", space: bowlSpace, loss: bowl, crashes: 0.2},
	{name: "descent", space: Space{logUniform(1e-4, 10), uniform(0, 0.99), uniform(0.9, 1), Among(2)}, loss: descent},
	{name: "ridge", space: Space{Among(3), logUniform(1e-3, 100), logUniform(1e-8, 100), integer(1, 5)}, loss: ridge},
	{name: "boosting", loss: boosting, noise: 0.005, space: Space{
		logUniform(1e-3, 1), integer(10, 1000), integer(1, 12), uniform(0.2, 1), logUniform(1e-3, 100), Among(3)}},
	{name: "memory", loss: memory,
		space: Space{integer(8, 512), integer(16, 1024), integer(1, 12), logUniform(1e-5, 0.1)}},
	{name: "pipeline", space: Space{Among(4), Among(5), Among(3), Among(4), logUniform(1e-3, 1e3)}, loss: pipeline},
	{name: "terraces", space: Space{logUniform(1e-3, 1e5), logUniform(1e-7, 10), uniform(0, 1)}, loss: terraces},
	{name: "sparse", space: box(12, -2, 2), loss: goldsteinPrice},
	{name: "levy", space: box(6, -10, 10), loss: levy},
	{name: "styblinski", space: box(4, -5, 5), loss: styblinskiTang, noise: 1, crashes: 0.1},
	{name: "wide", space: box(16, 0, 1), loss: wide},
	{name: "network", loss: network,
		space: Space{logUniform(1e-4, 3), uniform(0, 0.99), integer(2, 16), logUniform(0.01, 10), Among(3)}},
	{name: "neighbours", loss: neighbours,
		space: Space{integer(1, 50), Among(2), logUniform(0.01, 10), logUniform(0.01, 10), logUniform(0.01, 10)}},
	{name: "controller", loss: controller,
		space: Space{logUniform(0.01, 100), logUniform(0.001, 10), logUniform(0.001, 10), uniform(0, 0.95)}},
	{name: "forecast", space: Space{uniform(0, 1), uniform(0, 1), uniform(0, 1), integer(2, 14)}, loss: forecast},
	{name: "annealing", loss: annealing,
		space: Space{logUniform(1e-3, 100), logUniform(1e-5, 1), Among(3), integer(1, 29)}},
	{name: "scaling", loss: scaling, noise: 0.01,
		space: Space{logUniform(1e6, 1e11), logUniform(1e8, 1e13), logUniform(1e-5, 0.1),
			uniform(0, 0.5), uniform(0, 1)}},
	{name: "branches", loss: branches, crashes: 0.05,
		space: Space{Among(3), logUniform(1e-5, 1), uniform(0, 1), logUniform(1e-10, 1e-2), integer(0, 10), Among(2)}},
	{name: "michalewicz", space: box(5, 0, math.Pi), loss: michalewicz},
	{name: "powell", space: box(8, -4, 5), loss: powell},
	{name: "camel", space: box(5, -2, 3), loss: camel, noise: 0.1},
}

// branin has three equal minima (Dixon and Szegő, 1978).
func branin(x []float64) float64 {
	const b, c, t = 5.1 / (4 * math.Pi * math.Pi), 5 / math.Pi, 1 / (8 * math.Pi)
	return square(x[1]-b*x[0]*x[0]+c*x[0]-6) + 10*(1-t)*(math.Cos(x[0])+1)
}

// hartmann has four wells in six dimensions (Dixon and Szegő, 1978).
func hartmann(x []float64) float64 {
	wells := []struct {
		depth             float64
		steepness, centre [6]float64
	}{
		{1, [6]float64{10, 3, 17, 3.5, 1.7, 8}, [6]float64{.1312, .1696, .5569, .0124, .8283, .5886}},
		{1.2, [6]float64{0.05, 10, 17, 0.1, 8, 14}, [6]float64{.2329, .4135, .8307, .3736, .1004, .9991}},
		{3, [6]float64{3, 3.5, 1.7, 10, 17, 8}, [6]float64{.2348, .1451, .3522, .2883, .3047, .6650}},
		{3.2, [6]float64{17, 8, 0.05, 10, 0.1, 14}, [6]float64{.4047, .8828, .8732, .5743, .1091, .0381}},
	}
	loss := 3.32237
	for _, well := range wells {
		distance := 0.0
		for i := range x {
			distance += well.steepness[i] * square(x[i]-well.centre[i])
		}
		loss -= well.depth * math.Exp(-distance)
	}
	return loss
}

// rosenbrock is a narrow, curved valley.
func rosenbrock(x []float64) float64 {
	loss := 0.0
	for i := range len(x) - 1 {
		loss += 100*square(x[i+1]-x[i]*x[i]) + square(1-x[i])
	}
	return loss
}

// training imitates a network: the best rate depends on the other settings, with a cliff above it. x[4] is idle.
func training(x []float64) float64 {
	rate, decay, layers, unit := math.Log10(x[0]), math.Log10(x[1]), x[2], int(x[3])
	tooFast := rate - []float64{-2.5, -2, -3}[unit] + layers/10
	if tooFast > 1.5 {
		return 5
	}
	return []float64{0.1, 0.3, 0}[unit] + 0.3*square(tooFast) + 0.05*square(decay+4+tooFast/2) + 0.02*square(layers-5)
}

// ackley is a funnel covered in ripples.
func ackley(x []float64) float64 {
	var radius, ripple float64
	for _, v := range x {
		radius += v * v / float64(len(x))
		ripple += math.Cos(2*math.Pi*v) / float64(len(x))
	}
	return 20 + math.E - 20*math.Exp(-0.2*math.Sqrt(radius)) - math.Exp(ripple)
}

// brink is best just short of the rate at which trials fail.
func brink(x []float64) float64 {
	margin := -1 - 1.5*x[1] - math.Log10(x[0])
	if margin < 0 {
		return math.NaN()
	}
	return 0.2*margin + square(x[1]-0.6) + 2*square(x[2]-0.25) + 0.15*x[3]
}

var bowlSpace = Space{logUniform(1e-4, 1), uniform(0, 1), integer(1, 20), Among(4), uniform(-1, 1), uniform(0, 1)}

// bowl is smooth, over every kind of dimension. x[5] is idle.
func bowl(x []float64) float64 {
	scale, option := math.Log10(x[0])+2.7, int(x[3])
	loss := 0.2*square(scale) + square(x[1]-0.7+0.1*scale) + 0.3*square(math.Log(x[2]/6))
	return loss + []float64{0.2, 0, 0.4, 0.1}[option] + 0.4*square(x[4]-0.2*float64(option))
}

// descent is what remains of a quadratic after 60 steps of gradient descent, with a rate, a momentum, a decay of the
// rate, and Nesterov's look-ahead or not. Too high a rate gives losses of any size.
func descent(x []float64) float64 {
	momentum, decay, lookAhead := x[1], x[2], x[3]
	loss := 0.0
	for _, curvature := range []float64{0.02, 0.1, 0.5, 2, 8, 20} {
		rate, weight, velocity := x[0], 1.0, 0.0
		for range 60 {
			velocity = momentum*velocity - rate*curvature*(weight+lookAhead*momentum*velocity)
			weight += velocity
			rate *= decay
		}
		loss += curvature * weight * weight
	}
	return loss
}

// ridge is the test error of a kernel ridge regression, by kernel, width, penalty and polynomial degree.
func ridge(x []float64) float64 {
	const train, test = 40, 60
	random := rand.New(rand.NewPCG(1, 2))
	var inputs [train + test][2]float64
	var targets [train + test]float64
	for i := range inputs {
		a, b := 2*random.Float64()-1, 2*random.Float64()-1
		inputs[i] = [2]float64{a, b}
		targets[i] = math.Sin(4*a)*b + math.Abs(b) + 0.05*random.NormFloat64()
	}
	similarity := func(a, b [2]float64) float64 {
		distance := math.Hypot(a[0]-b[0], a[1]-b[1])
		switch x[0] {
		case 0:
			return math.Exp(-x[1] * distance * distance)
		case 1:
			return math.Exp(-x[1] * distance)
		}
		return math.Pow(1+x[1]*(a[0]*b[0]+a[1]*b[1]), x[3])
	}
	gram := mat.NewDense(train+test, train, nil)
	gram.Apply(func(i, j int, _ float64) float64 { return similarity(inputs[i], inputs[j]) }, gram)
	for i := range train {
		gram.Set(i, i, gram.At(i, i)+x[2])
	}
	var weights, errors mat.VecDense
	if weights.SolveVec(gram.Slice(0, train, 0, train), mat.NewVecDense(train, targets[:train])) != nil {
		return math.NaN()
	}
	errors.MulVec(gram.Slice(train, train+test, 0, train), &weights)
	errors.SubVec(&errors, mat.NewVecDense(test, targets[train:]))
	return mat.Dot(&errors, &errors) / test
}

// boosting imitates boosted trees, which underfit or overfit by the product of rate, number and depth. x[5] is idle.
func boosting(x []float64) float64 {
	rate, trees, depth, share, penalty := x[0], x[1], x[2], x[3], x[4]
	effort := rate * trees * math.Sqrt(depth)
	underfit := 0.4*math.Exp(-effort/8) + 0.15*math.Exp(-depth/1.5)
	overfit := 0.01 * math.Log1p(effort*depth/(20+10*penalty))
	return underfit + overfit + 0.08*rate + 0.1*square(share-0.7) + 0.0008*penalty
}

// memory imitates a network that gains by its size until batch, width and depth together no longer fit.
func memory(x []float64) float64 {
	batch, width, depth, rate := x[0], x[1], x[2], x[3]
	if (batch+width/4)*width*depth > 400_000 {
		return math.NaN()
	}
	bestRate := 1e-3 * math.Sqrt(batch/64)
	return 4*math.Pow(width*width*depth, -0.2) + 1/batch + 0.2/depth + 0.08*square(math.Log10(rate/bestRate))
}

// pipeline is mostly choices, whose effects depend on each other.
func pipeline(x []float64) float64 {
	scaler, model, features, sampler := int(x[0]), int(x[1]), int(x[2]), int(x[3])
	loss := []float64{0.12, 0.05, 0, 0.2, 0.08}[model]
	loss += []float64{0.3, 0, 0.04, 0.1}[scaler] * []float64{1, 0, 1.5, 0.5, 0.2}[model]
	loss += []float64{0.06, 0, 0.03}[(features+model)%3] + []float64{0.02, 0.05, 0.09, 0}[sampler]
	return loss + 0.3*math.Tanh(0.2*square(math.Log10(x[4])-[]float64{-1, 0, 1.5, 2, -2}[model]))
}

// terraces imitates an error rate on 200 examples: it moves in steps, and is at chance over most of the space.
func terraces(x []float64) float64 {
	c, gamma := math.Log10(x[0]), math.Log10(x[1])
	distance := square(c+gamma+1)/2 + square(gamma+2.5)/6 + square(x[2]-0.3)
	return math.Round(180*(1-math.Exp(-distance))) / 200
}

// goldsteinPrice spans six orders of magnitude, and reads two of the dimensions (Goldstein and Price, 1971).
func goldsteinPrice(x []float64) float64 {
	a, b := x[3], x[8]
	first := 1 + square(a+b+1)*(19-14*a+3*a*a-14*b+6*a*b+3*b*b)
	second := 30 + square(2*a-3*b)*(18-32*a+12*a*a+48*b-36*a*b+27*b*b)
	return first*second - 3
}

// levy has many local minima (Levy and Montalvo, 1985).
func levy(x []float64) float64 {
	w := func(i int) float64 { return 1 + (x[i]-1)/4 }
	last := len(x) - 1
	loss := square(math.Sin(math.Pi*w(0))) + square(w(last)-1)*(1+square(math.Sin(2*math.Pi*w(last))))
	for i := range last {
		loss += square(w(i)-1) * (1 + 10*square(math.Sin(math.Pi*w(i)+1)))
	}
	return loss
}

// styblinskiTang has two valleys in each dimension (Styblinski and Tang, 1990).
func styblinskiTang(x []float64) float64 {
	loss := 0.0
	for _, v := range x {
		loss += (v*v*v*v-16*v*v+5*v)/2 + 39.16617
	}
	return loss
}

// wide has sixteen dimensions of falling importance, and a kink at the best value of each.
func wide(x []float64) float64 {
	loss := 0.0
	for i, v := range x {
		best := 0.5 + 0.4*math.Sin(float64(3*i+1))
		loss += math.Abs(v-best) / float64(i+1)
	}
	return loss
}

// michalewicz is flat but for narrow grooves (Michalewicz, 1992).
func michalewicz(x []float64) float64 {
	loss := 4.68766
	for i, v := range x {
		loss -= math.Sin(v) * math.Pow(math.Sin(float64(i+1)*v*v/math.Pi), 20)
	}
	return loss
}

// powell couples its dimensions in fours, and is singular at its minimum (Powell, 1962).
func powell(x []float64) float64 {
	loss := 0.0
	for v := range slices.Chunk(x, 4) {
		loss += square(v[0]+10*v[1]) + 5*square(v[2]-v[3]) + math.Pow(v[1]-2*v[2], 4) + 10*math.Pow(v[0]-v[3], 4)
	}
	return loss
}

// camel has six minima, and reads two of the dimensions (Dixon and Szegő, 1978).
func camel(x []float64) float64 {
	a, b := x[1], x[3]
	return (4-2.1*a*a+a*a*a*a/3)*a*a + a*b + (4*b*b-4)*b*b + 1.03163
}
