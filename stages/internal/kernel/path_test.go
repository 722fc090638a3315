package kernel

import (
	"os"
	"testing"
)

// The other tests pass on whatever paths there are. Naming one makes sure that it is among them.
func TestTheNamedPathIsTaken(t *testing.T) {
	named := os.Getenv("XP_KERNELS")
	if named == "" {
		t.Skipf("XP_KERNELS names none of %v", Paths())
	}
	if active.String() != named {
		t.Errorf("the kernels take the %v path, not %s; this processor has %v", active, named, Paths())
	}
}
