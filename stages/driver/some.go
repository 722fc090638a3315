package driver

import (
	"fmt"
	"strings"
)

// SomeOf names the first few of a list, for a message.
func SomeOf(names []string) string {
	const few = 3
	if len(names) <= few {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:few], ", "), len(names)-few)
}
