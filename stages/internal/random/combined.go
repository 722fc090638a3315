// Package random has the two generators that published tables depend on, digit for digit. Both can skip ahead,
// so that threads share one stream. Anything else should use math/rand/v2.
package random

const (
	modulusA, multiplierA = 2147483563, 40014
	modulusB, multiplierB = 2147483399, 40692
)

// Combined is L'Ecuyer's combined linear congruential generator (Communications of the ACM 31(6), 1988).
type Combined struct{ a, b uint64 }

// NewCombined returns the stream of a seed from 0 to 4e18.
func NewCombined(seed int) Combined {
	return Combined{uint64(seed%(modulusA-1) + 1), uint64(seed/(modulusA-1) + 1)}
}

// Next returns a draw below 2147483562.
func (c *Combined) Next() int {
	c.a, c.b = c.a*multiplierA%modulusA, c.b*multiplierB%modulusB
	return int((c.a + modulusA - 2 - c.b) % (modulusA - 1))
}

// After returns the stream as it will be after that many draws.
func (c Combined) After(draws int) Combined {
	for a, b := uint64(multiplierA), uint64(multiplierB); draws > 0; draws >>= 1 {
		if draws&1 == 1 {
			c.a, c.b = c.a*a%modulusA, c.b*b%modulusB
		}
		a, b = a*a%modulusA, b*b%modulusB
	}
	return c
}
