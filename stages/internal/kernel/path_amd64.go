package kernel

import "golang.org/x/sys/cpu"

// Paths returns the paths that this processor can take, the narrowest first.
func Paths() []Path {
	x := &cpu.X86
	switch {
	case !x.HasAVX2 || !x.HasFMA || !x.HasBMI1 || !x.HasBMI2 || !x.HasPOPCNT:
		return []Path{Portable}
	case !x.HasAVX512F || !x.HasAVX512BW || !x.HasAVX512DQ || !x.HasAVX512VL:
		return []Path{Portable, AVX2}
	}
	return []Path{Portable, AVX2, AVX512}
}
