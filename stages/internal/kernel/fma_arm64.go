package kernel

// FMA returns a·b + c, rounded once: the compiler fuses them, unless a and b are both constants. It must stay small enough
// to inline, as the portable loops are all that arm64 has. The conversion keeps a product in c from being fused instead.
func FMA[T Float](a, b, c T) T { return a*b + T(c) }
