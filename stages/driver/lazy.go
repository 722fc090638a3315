package driver

import (
	"regexp"
	"sync"
)

// LazyRegexp returns a function that compiles the pattern on its first call, and panics then if it is not valid.
// It is for package-level patterns that most runs do not need, which would otherwise slow every start of xp.
func LazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
