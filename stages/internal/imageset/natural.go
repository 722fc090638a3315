package imageset

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// compareNaturally orders names as people do: 2 before 10, folder by folder, and whatever the case.
func compareNaturally(a, b string) int {
	for x, y := a, b; x != "" || y != ""; {
		if m, n := leadingDigits(x), leadingDigits(y); m > 0 && n > 0 {
			p, q := strings.TrimLeft(x[:m], "0"), strings.TrimLeft(y[:n], "0")
			if order := cmp.Or(cmp.Compare(len(p), len(q)), cmp.Compare(p, q)); order != 0 {
				return order
			}
			x, y = x[m:], y[n:]
			continue
		}
		p, m := placeOfLetter(x)
		q, n := placeOfLetter(y)
		if p != q {
			return cmp.Compare(p, q)
		}
		x, y = x[m:], y[n:]
	}
	return cmp.Compare(a, b)
}

func leadingDigits(name string) (count int) {
	for count < len(name) && name[count]-'0' <= 9 {
		count++
	}
	return count
}

// placeOfLetter returns the place of a name's first letter, and its size.
// The end of a name, of a folder and of a stem come first.
func placeOfLetter(name string) (place rune, size int) {
	switch letter, size := utf8.DecodeRuneInString(name); {
	case size == 0:
		return -3, 0
	case letter == '/':
		return -2, size
	case letter == '.':
		return -1, size
	default:
		return unicode.ToLower(letter), size
	}
}
