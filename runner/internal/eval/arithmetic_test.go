package eval

import (
	"fmt"
	"math/big"
	"testing"

	"pgregory.net/rapid"
)

func TestIntegerOperatorsAgreeWithBigNumbers(t *testing.T) {
	operations := []func(z, x, y *big.Int) *big.Int{(*big.Int).Add, (*big.Int).Sub, (*big.Int).Mul}
	rapid.Check(t, func(t *rapid.T) {
		a, b := rapid.Int().Draw(t, "a"), rapid.Int().Draw(t, "b")
		for i, text := range []string{"a + b", "a - b", "a * b"} {
			e, _ := Parse(text)
			got, err := e.Eval(func(name, _ string) (any, error) { return map[string]any{"a": a, "b": b}[name], nil })
			want := operations[i](new(big.Int), bigOf(a), bigOf(b))
			if x, isFloat := got.(float64); isFloat && !want.IsInt64() {
				got, _ = big.NewFloat(x).Int(nil)
			}
			if err != nil && want.IsInt64() || err == nil && fmt.Sprint(got) != want.String() {
				t.Fatalf("%s gives %v, %v; want %v", text, got, err, want)
			}
		}
	})
}
