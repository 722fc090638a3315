package kernel

import "unsafe"

func product[T Float](mode Mode, c []T, cRow int, a, b Factor[T], rows, panels, depth int) {
	if active == Portable {
		productPortable(mode, c, cRow, a, b, rows, panels, depth)
		return
	}
	size := int(unsafe.Sizeof(c[0]))
	narrow, wide := product32AVX2, product32AVX512
	if size == 8 {
		narrow, wide = product64AVX2, product64AVX512
	}
	paired := 0 // AVX-512 takes panels two at a time, and leaves an odd one to AVX2
	if active == AVX512 {
		paired = panels &^ 1
	}
	for i := 0; i < rows; {
		height := tileHeight(rows - i)
		left := address(a.Data, i*a.Next)
		if paired > 0 {
			wide(int(mode), address(c, i*cRow), cRow*size, left, a.Next*size, a.Step*size,
				address(b.Data, 0), b.Step*size, b.Next*size, 2*b.Next*size, height, paired/2, depth)
		}
		if paired < panels {
			narrow(int(mode), address(c, i*cRow+paired*PanelWidth[T]()), cRow*size, left, a.Next*size, a.Step*size,
				address(b.Data, paired*b.Next), b.Step*size, panelBytes/2, b.Next*size, height, panels-paired, depth)
		}
		i += height
	}
}
