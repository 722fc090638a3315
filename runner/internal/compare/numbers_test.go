package compare

import "testing"

func TestNumbersOutOfRangeAreComparedAsText(t *testing.T) {
	if sameText([]byte("ab1e400"), []byte("ab1e500"), 1e-6) {
		t.Error("two hashes that differ were taken for one infinite number")
	}
	if !sameText([]byte("ab1e400 0.5"), []byte("ab1e400 0.5000001"), 1e-6) {
		t.Error("a hash kept the number beside it from being compared")
	}
}
