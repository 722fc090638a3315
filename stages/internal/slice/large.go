package slice

import (
	"github.com/xp/xp/stages/driver"
	"github.com/xp/xp/stages/internal/pack"
)

// MakeLarge is make for a slice that may take many megabytes, and is then given huge pages.
// Unlike stages.Make it reserves nothing, so it is for memory that the stage has accounted for already.
func MakeLarge[T pack.Numeric](n int) []T {
	items := make([]T, n)
	driver.PreferHugePages(pack.Raw(items))
	return items
}
