package kernel

// FMA returns a·b + c, rounded once: the compiler fuses them, unless a and b are both constants.
// The conversion keeps a product in c from being fused instead.
func FMA[T Float](a, b, c T) T { return a*b + T(c) }
