package plan

import (
	"errors"

	"github.com/xp/xp/runner/internal/diag"
)

// MissingError is the cause of a mistake about a path that does not exist, or a glob that matches nothing.
type MissingError struct {
	Location string // absolute; of a glob, the folder where it begins
	message  string
}

func (e *MissingError) Error() string { return e.message }

// MissingLocations returns the paths whose absence is among the mistakes that [New] returned,
// and whether the spec has no other mistake. Another spec may yet write them.
func MissingLocations(err error) (locations []string, only bool) {
	mistakes, ok := errors.AsType[*diag.List](err)
	if !ok {
		return nil, false
	}
	for _, mistake := range mistakes.Errors {
		if missing, ok := errors.AsType[*MissingError](mistake); ok {
			locations = append(locations, missing.Location)
		}
	}
	return locations, len(locations) == len(mistakes.Errors)
}
