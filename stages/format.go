package stages

import (
	"fmt"
	"math"
)

// Counted writes a number of things for people, such as "1 image" or "2 images".
func Counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// FormatBytes writes a size for people, such as 1.5 GB, in powers of 1024.
func FormatBytes(bytes float64) string {
	units := []string{"bytes", "KB", "MB", "GB", "TB", "PB", "EB"}
	for bytes >= 1024 && len(units) > 1 {
		bytes /= 1024
		units = units[1:]
	}
	return FormatCell(math.Round(bytes*10)/10) + " " + units[0]
}
