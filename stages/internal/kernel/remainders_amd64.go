package kernel

func remaindersVector(numbers *uint32, firstDivisor, groups int) {
	if active == AVX512 {
		remaindersAVX512(numbers, firstDivisor, groups)
		return
	}
	remaindersAVX2(numbers, firstDivisor, groups)
}
