package stages

import (
	"fmt"
	"slices"
	"strings"
)

// Suggest returns a hint for a name that is not among options: the closest of them, or else a list.
func Suggest(name string, options []string) string {
	const longest, listed = 64, 16
	best, bestDistance := "", 2+len(name)/4
	for _, option := range options {
		if len(name) > longest || len(option) > longest {
			continue
		}
		if d := editDistance(strings.ToLower(name), strings.ToLower(option)); d < bestDistance && d < len(name) {
			best, bestDistance = option, d
		}
	}
	longer := slices.DeleteFunc(slices.Clone(options), func(option string) bool { return name == "" || !strings.HasPrefix(option, name) })
	if best == "" && len(longer) == 1 {
		best = longer[0]
	}
	switch {
	case best != "":
		return fmt.Sprintf("did you mean %q?", best)
	case len(options) == 0:
		return "there are none"
	case len(options) > listed:
		options = append(slices.Clone(options[:listed]), "…")
	}
	return "there are: " + strings.Join(options, ", ")
}

// editDistance counts the insertions, deletions, changes and swaps of neighbours that turn a into b.
func editDistance(a, b string) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			if i == 0 || j == 0 {
				d[i][j] = i + j
				continue
			}
			change := d[i-1][j-1]
			if a[i-1] != b[j-1] {
				change++
			}
			d[i][j] = min(change, d[i-1][j]+1, d[i][j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				d[i][j] = min(d[i][j], d[i-2][j-2]+1)
			}
		}
	}
	return d[len(a)][len(b)]
}
