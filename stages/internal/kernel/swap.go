package kernel

// SwapBits exchanges the bits of b that the mask has with those of a that are shift places higher.
// It is the step from which squares of bits and of bytes are transposed.
func SwapBits(a, b uint64, shift int, mask uint64) (uint64, uint64) {
	moved := (a>>shift ^ b) & mask
	return a ^ moved<<shift, b ^ moved
}
