package driver

import "strings"

// Closest returns the option of which name is most likely a misspelling or the beginning, or "" if there is none.
func Closest(name string, options []string) string {
	const longest = 64 // comparing takes the product of the lengths
	best := ""
	bestDistance := min(2+len(name)/4, len(name))
	var completions []string
	for _, option := range options {
		if name != "" && strings.HasPrefix(option, name) {
			completions = append(completions, option)
		}
		if len(name) > longest || len(option) > longest {
			continue
		}
		if distance := editDistance(strings.ToLower(name), strings.ToLower(option)); distance < bestDistance {
			best = option
			bestDistance = distance
		}
	}
	if best == "" && len(completions) == 1 {
		return completions[0]
	}
	return best
}

// editDistance counts the insertions, deletions, changes and swaps of neighbours that turn a into b.
func editDistance(a, b string) int {
	// d[i][j] is the distance between a[:i] and b[:j].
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
