package stages

import (
	"fmt"
	"strings"

	"github.com/xp/xp/stages/driver"
)

// Suggest returns a hint for a name that is not among options: the closest of them, or else a list.
func Suggest(name string, options []string) string {
	const listed = 16
	closest := driver.Closest(name, options)
	switch {
	case closest != "":
		return fmt.Sprintf("did you mean %q?", closest)
	case len(options) == 0:
		return "there are none"
	case len(options) > listed:
		return "there are: " + strings.Join(options[:listed], ", ") + ", …"
	}
	return "there are: " + strings.Join(options, ", ")
}
