package random

const longLag, shortLag = 31, 3

// Additive is the generator behind the GNU C library's rand: r[i] = r[i−31] + r[i−3] mod 2³², less its lowest bit.
// It holds the last 31 values, the oldest first.
type Additive [longLag]uint32

// NewAdditive returns the stream of a seed from 0 to 2³¹ − 2. The C library takes 0 for 1; here it has a stream of its
// own.
func NewAdditive(seed int) Additive {
	const discarded, standInForZero = 310, 123459876
	r, previous := [longLag]uint32{uint32(seed)}, uint64(seed)
	if seed == 0 {
		previous = standInForZero
	}
	for i := 1; i < longLag; i++ {
		previous = previous * 16807 % 2147483647
		r[i] = uint32(previous)
	}
	return Additive(append(r[shortLag:], r[:shortLag]...)).After(discarded)
}

// Fill writes the next draws, each below 2³¹.
func (a *Additive) Fill(draws []uint32) {
	const chunk = 340 * shortLag
	var r [longLag + chunk]uint32
	for len(draws) > 0 {
		next := draws[:min(chunk, len(draws))]
		copy(r[:], a[:])
		// The three latest values stay in registers: reading them back from memory would set the pace.
		x, y, z := a[longLag-3], a[longLag-2], a[longLag-1]
		i := 0
		for ; i <= len(next)-2*shortLag; i += 2 * shortLag {
			values, six := (*[longLag + 2*shortLag]uint32)(r[i:]), (*[2 * shortLag]uint32)(next[i:])
			x, y, z = x+values[0], y+values[1], z+values[2]
			values[longLag], values[longLag+1], values[longLag+2] = x, y, z
			six[0], six[1], six[2] = x>>1, y>>1, z>>1
			x, y, z = x+values[3], y+values[4], z+values[5]
			values[longLag+3], values[longLag+4], values[longLag+5] = x, y, z
			six[3], six[4], six[5] = x>>1, y>>1, z>>1
		}
		for ; i < len(next); i++ {
			r[i+longLag] = r[i] + r[i+longLag-shortLag]
			next[i] = r[i+longLag] >> 1
		}
		copy(a[:], r[len(next):])
		draws = draws[len(next):]
	}
}

// After returns the stream as it will be after that many draws.
func (a Additive) After(draws int) Additive {
	jump := polynomial{1}
	for power := (polynomial{0, 1}); draws > 0; draws >>= 1 {
		if draws&1 == 1 {
			jump = jump.times(&power)
		}
		power = power.times(&power)
	}
	var r [2 * longLag]uint32
	for i := copy(r[:], a[:]); i < len(r); i++ {
		r[i] = r[i-longLag] + r[i-shortLag]
	}
	var later Additive
	for i := range later {
		for k, coefficient := range jump {
			later[i] += coefficient * r[i+k]
		}
	}
	return later
}

// polynomial holds coefficients modulo x³¹ − x²⁸ − 1. Those of xⁿ give r[i+n] as a sum over r[i…i+30].
type polynomial [longLag]uint32

func (p *polynomial) times(q *polynomial) polynomial {
	var product [2 * longLag]uint32
	for i, x := range p {
		for j, y := range q {
			product[i+j] += x * y
		}
	}
	for i := len(product) - 1; i >= longLag; i-- {
		product[i-shortLag] += product[i]
		product[i-longLag] += product[i]
	}
	return polynomial(product[:longLag])
}
