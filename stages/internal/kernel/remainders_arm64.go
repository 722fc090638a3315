package kernel

// groups is not 0.
//
//go:noescape
func remaindersVector(numbers *uint32, firstDivisor, groups int)
