package kernel

import (
	"math/rand/v2"
	"testing"
	"unsafe"
)

// trial is one run of a kernel: on a path, and with one end of each buffer against memory that cannot be touched.
type trial struct {
	t     *testing.T
	path  Path
	atEnd bool
	used  int // of rooms
}

// rooms hold a buffer each. Every trial uses the same ones, since mapping memory would take most of the tests' time.
var rooms [][]byte

const roomBytes = 1 << 20

// eachTrial calls f twice on each path, so that a kernel that reads or writes beyond either end of a [fenced] buffer crashes.
func eachTrial(t *testing.T, f func(*trial)) {
	OnEachPath(func(path Path) {
		for _, atEnd := range []bool{false, true} {
			f(&trial{t: t, path: path, atEnd: atEnd})
		}
	})
}

// fenced returns a copy of values, which hold no pointers, for the length of a trial.
func fenced[T any](r *trial, values []T) []T {
	size := len(values) * int(unsafe.Sizeof(values[0]))
	if r.used == len(rooms) {
		rooms = append(rooms, betweenFences(r.t, roomBytes))
	}
	room := rooms[r.used]
	r.used++
	if r.atEnd {
		room = room[roomBytes-size:]
	}
	buffer := unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(room[:size]))), len(values))
	copy(buffer, values)
	return buffer
}

// filled returns n values from next.
func filled[T any](n int, next func() T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = next()
	}
	return values
}

func noise[T Float](random *rand.Rand, n int) []T {
	return filled(n, func() T { return T(random.NormFloat64()) })
}
