package search

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// heldOut are objectives that took no part in tuning the sampler. Keep it so: tune on the others.
var heldOut = []objective{
	{name: "lasso", loss: lasso,
		space: Space{logUniform(1e-4, 1), logUniform(1e-4, 10), uniform(0, 1), integer(1, 100)}},
	{name: "adam", loss: adam,
		space: Space{logUniform(1e-4, 10), uniform(0, 0.99), uniform(0.5, 0.999), logUniform(1e-10, 1)}},
	{name: "tracker", loss: tracker,
		space: Space{uniform(0, 2), logUniform(1e-4, 4), uniform(0.5, 1), logUniform(0.1, 100)}},
	{name: "bandit", space: Space{Among(2), logUniform(1e-3, 1), logUniform(1e-3, 1), uniform(-2, 5)}, loss: bandit},
	{name: "stock", space: Space{integer(0, 200), integer(1, 300), integer(1, 10)}, loss: stock, noise: 0.2},
	{name: "denoise", loss: denoise, crashes: 0.05,
		space: Space{integer(1, 12), logUniform(0.1, 30), logUniform(0.01, 10), integer(1, 5), Among(2)}},
	{name: "griewank", space: box(6, -300, 600), loss: griewank},
	{name: "beale", space: box(6, -4.5, 4.5), loss: beale},
	{name: "dixon", space: box(5, -10, 10), loss: dixonPrice},
}

// lasso is the error in the weights of an elastic net, by its step, penalty, share of L1 and number of steps.
func lasso(x []float64) float64 {
	const examples, features = 20, 30
	step, penalty, share := x[0], x[1], x[2]
	random := rand.New(rand.NewPCG(1, 2))
	truth := append([]float64{2, -1.5, 1}, make([]float64, features-3)...)
	var rows [examples][features]float64
	var targets [examples]float64
	for i := range rows {
		for j := range features {
			rows[i][j] = random.NormFloat64()
		}
		targets[i] = floats.Dot(rows[i][:], truth) + 0.3*random.NormFloat64()
	}
	weights := make([]float64, features)
	for range int(x[3]) {
		old := slices.Clone(weights)
		for i, row := range rows {
			floats.AddScaled(weights, step*(targets[i]-floats.Dot(row[:], old))/examples, row[:])
		}
		for j, w := range weights {
			weights[j] = math.Copysign(max(0, math.Abs(w)-step*penalty*share), w) / (1 + step*penalty*(1-share))
		}
	}
	return floats.Distance(weights, truth, 2)
}

// adam is where 100 steps of Adam end in Rosenbrock's valley, by its rate, its two decays and its epsilon.
func adam(x []float64) float64 {
	at := []float64{-1.5, 2}
	var mean, power [2]float64
	for t := 1.0; t <= 100; t++ {
		across := at[1] - at[0]*at[0]
		for i, gradient := range [2]float64{-400*at[0]*across - 2*(1-at[0]), 200 * across} {
			mean[i] += (1 - x[1]) * (gradient - mean[i])
			power[i] += (1 - x[2]) * (gradient*gradient - power[i])
			size := math.Sqrt(power[i]/(1-math.Pow(x[2], t))) + x[3]
			at[i] -= x[0] * mean[i] / (1 - math.Pow(x[1], t)) / size
		}
	}
	return rosenbrock(at)
}

// tracker is the error of an alpha-beta filter whose readings have outliers, by its two gains, the damping of its
// velocity, and the size at which it clips a surprise.
func tracker(x []float64) float64 {
	random := rand.New(rand.NewPCG(1, 2))
	var place, velocity, loss float64
	for t := range 400 {
		truth := 20 * math.Sin(float64(t)/25)
		reading := truth + random.NormFloat64()
		if random.IntN(15) == 0 {
			reading += 20 * random.NormFloat64()
		}
		place += velocity
		surprise := min(max(reading-place, -x[3]), x[3])
		place += x[0] * surprise
		velocity = x[2]*velocity + x[1]*surprise
		loss += square(place-truth) / 400
	}
	return loss
}

// bandit is the regret on eight drifting arms, by the way of exploring, its amount, the step and the first estimate.
func bandit(x []float64) float64 {
	const arms, pulls = 8, 3000
	world, player := rand.New(rand.NewPCG(1, 2)), rand.New(rand.NewPCG(3, 4))
	payoffs, estimates := make([]float64, arms), slices.Repeat(x[3:4], arms)
	regret := 0.0
	for range pulls {
		var hopes [arms]float64
		for arm := range arms {
			payoffs[arm] = 0.999*payoffs[arm] + 0.04*world.NormFloat64()
			hopes[arm] = estimates[arm] + x[0]*x[1]*player.ExpFloat64()
		}
		arm := floats.MaxIdx(hopes[:])
		if player.Float64() < (1-x[0])*x[1] {
			arm = player.IntN(arms)
		}
		estimates[arm] += x[2] * (payoffs[arm] + world.NormFloat64() - estimates[arm])
		regret += (slices.Max(payoffs) - payoffs[arm]) / pulls
	}
	return regret
}

// stock is a shop's daily cost, by the level at which it orders, how much more it orders, and the days between counts.
func stock(x []float64) float64 {
	const days, lead = 500, 3
	random := rand.New(rand.NewPCG(1, 2))
	var arrivals [days + lead]float64
	var held, ordered, cost float64
	for day := range days {
		held += arrivals[day]
		ordered -= arrivals[day]
		demand := 10 * random.ExpFloat64()
		cost += 0.1*held + 4*max(0, demand-held)
		held = max(0, held-demand)
		if day%int(x[2]) != 0 {
			continue
		}
		cost += 3
		if held+ordered <= x[0] {
			arrivals[day+lead] = x[0] + x[1] - held - ordered
			ordered += arrivals[day+lead]
			cost += 30
		}
	}
	return cost / days
}

// denoise is the error of a bilateral filter on noisy steps, by its radius, two widths, passes and kind of weight.
func denoise(x []float64) float64 {
	random := rand.New(rand.NewPCG(1, 2))
	truth, signal := make([]float64, 120), make([]float64, 120)
	for i := range truth {
		truth[i] = float64(i/17%3) + 0.4*math.Sin(float64(i)/5)
		signal[i] = truth[i] + 0.2*random.NormFloat64()
	}
	for range int(x[3]) {
		old := slices.Clone(signal)
		for i := range signal {
			var sum, weights float64
			for j := max(0, i-int(x[0])); j <= min(len(old)-1, i+int(x[0])); j++ {
				distance := square(float64(i-j)/x[1]) + square((old[i]-old[j])/x[2])
				weight := 1 / (1 + distance)
				if x[4] == 1 {
					weight = math.Exp(-distance)
				}
				sum += weight * old[j]
				weights += weight
			}
			signal[i] = sum / weights
		}
	}
	return floats.Distance(signal, truth, 2)
}

// griewank is a bowl with fine ripples (Griewank, 1981).
func griewank(x []float64) float64 {
	bowl, ripples := 1.0, 1.0
	for i, v := range x {
		bowl += v * v / 4000
		ripples *= math.Cos(v / math.Sqrt(float64(i+1)))
	}
	return bowl - ripples
}

// beale has flat valleys between steep corners, and reads two of the dimensions (Beale, 1958).
func beale(x []float64) float64 {
	a, b := x[2], x[5]
	return square(1.5-a+a*b) + square(2.25-a+a*b*b) + square(2.625-a+a*b*b*b)
}

// dixonPrice chains each dimension to the one before (Dixon and Price, 1989).
func dixonPrice(x []float64) float64 {
	loss := square(x[0] - 1)
	for i := 1; i < len(x); i++ {
		loss += float64(i+1) * square(2*x[i]*x[i]-x[i-1])
	}
	return loss
}
