package eval

import (
	"errors"
	"strings"
)

// GlobName is the name by which glob(pattern) asks its scope, with the pattern as the member.
// So an evaluation itself never touches a file.
const GlobName = "$glob"

// CallsGlob reports whether the expression may call glob.
func (e *Expression) CallsGlob() bool { return strings.Contains(e.Text, "glob") }

// glob is given the evaluation before its own arguments.
func glob(arguments ...any) (any, error) {
	if len(arguments) != 2 {
		return nil, wrongCount(1, len(arguments)-1)
	}
	pattern, isText := arguments[1].(string)
	if !isText {
		return nil, unexpected("text", arguments[1])
	}
	names, err := arguments[0].(*evaluation).scope(GlobName, pattern)
	if _, isUnknown := errors.AsType[*Error](err); isUnknown {
		return nil, errors.New("glob works only within ${…}; give its list to a parameter, and read that here")
	}
	return names, err
}
