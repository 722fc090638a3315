package kernel

import (
	"math/rand/v2"
	"testing"
	"unsafe"
)

// trial is one run of a kernel: on a path, and with one end of each buffer against memory that cannot be touched.
type trial struct {
	t      *testing.T
	path   Path
	atEnd  bool
	onDone []func()
}

// eachTrial calls f twice on each path, so that a kernel that reads or writes beyond either end of a [fenced] buffer crashes.
func eachTrial(t *testing.T, f func(*trial)) {
	OnEachPath(func(path Path) {
		for _, atEnd := range []bool{false, true} {
			r := &trial{t: t, path: path, atEnd: atEnd}
			f(r)
			for _, release := range r.onDone {
				release()
			}
		}
	})
}

// fenced returns a copy of values, which hold no pointers, for the length of a trial.
func fenced[T any](r *trial, values []T) []T {
	size := len(values) * int(unsafe.Sizeof(values[0]))
	room := r.betweenFences(size)
	if r.atEnd {
		room = room[len(room)-size:]
	}
	buffer := unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(room))), len(values))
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
