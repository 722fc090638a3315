package npy

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"codeberg.org/sbinet/npyio"
	"pgregory.net/rapid"
)

func upToOneMegabyte(bytes float64) error {
	if bytes > 1<<20 {
		return errors.New("too much")
	}
	return nil
}

func file(element, fortran, shape, body string) string {
	header := fmt.Sprintf("{'descr': %s, 'fortran_order': %s, 'shape': (%s), }\n", element, fortran, shape)
	return string(binary.LittleEndian.AppendUint16([]byte(Magic+"\x01\x00"), uint16(len(header)))) + header + body
}

func TestReadsWhatNpyioWrites(t *testing.T) {
	signed, unsigned := []float64{-100, 1}, []float64{200, 1}
	for _, test := range []struct {
		array any
		want  []float64
	}{
		{[]int8{-100, 1}, signed}, {[]int16{-100, 1}, signed}, {[]int32{-100, 1}, signed}, {[]int64{-100, 1}, signed},
		{[]uint8{200, 1}, unsigned}, {[]uint16{200, 1}, unsigned}, {[]uint32{200, 1}, unsigned}, {[]uint64{200, 1}, unsigned},
		{[]float32{-100, 1}, signed}, {[]float64{-100, 1}, signed}, {[]bool{true, false}, []float64{1, 0}},
	} {
		var data bytes.Buffer
		if err := npyio.Write(&data, test.array); err != nil {
			t.Fatal(err)
		}
		if shape, got, err := ReadFloats(&data, upToOneMegabyte); err != nil || !slices.Equal(got, test.want) || !slices.Equal(shape, []int{2}) {
			t.Errorf("%T gives %v %v, %v", test.array, shape, got, err)
		}
	}
}

func TestHalfFloatsAndText(t *testing.T) {
	_, got, err := ReadFloats(strings.NewReader(file("'>f2'", "False", "4L,", "\x3c\x00\xc1\x00\x00\x01\xfc\x00")), upToOneMegabyte)
	if want := []float64{1, -2.5, 0x1p-24, math.Inf(-1)}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
	words, err := Read(strings.NewReader(file("'>U2'", "False", "2,", "\x00\x00\x00a\x00\x00\x00b\x00\x00\x00\xe9\x00\x00\x00\x00")), upToOneMegabyte)
	if err != nil || words.Text(0) != "ab" || words.Text(1) != "é" {
		t.Errorf("got %v, %v", words, err)
	}
}

func TestFortranOrderAndBigEndian(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, h, w := rapid.IntRange(0, 140).Draw(t, "n"), rapid.IntRange(1, 4).Draw(t, "h"), rapid.IntRange(1, 4).Draw(t, "w")
		var body []byte
		for i := range n * h * w {
			body = binary.BigEndian.AppendUint16(body, uint16((i%n*h+i/n%h)*w+i/n/h))
		}
		_, got, err := ReadFloats(strings.NewReader(file("'>u2'", "True", fmt.Sprintf("%d, %d, %d", n, h, w), string(body))), upToOneMegabyte)
		if err != nil || len(got) != n*h*w {
			t.Fatal(len(got), err)
		}
		for i, value := range got {
			if value != float64(i) {
				t.Fatalf("element %d is %v", i, value)
			}
		}
	})
}

func TestFaultyFiles(t *testing.T) {
	for data, want := range map[string]string{
		"":                                                   "cut short within its header",
		"label,pixel0\n":                                     "not an NPY file",
		Magic + "\x02\x00\xff\xff\xff\xff":                   "header is damaged",
		file("'|u1'", "False", "-1,", ""):                    "header is damaged",
		file("'|O'", "False", "1,", ""):                      "pickled",
		file("'<c16'", "False", "1,", ""):                    "type c16",
		file("[('a', '<f4')]", "False", "1,", ""):            "named fields",
		file("'|u1'", "False", "2, 2", "abc"):                "promises 2×2 values, and there are 3",
		file("'|u1'", "False", "2,", "abc"):                  "goes on after",
		file("'|u1'", "False", "4294967296, 4294967296", ""): "too much",
	} {
		if _, err := Read(strings.NewReader(data), upToOneMegabyte); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", data, err, want)
		}
	}
}

func FuzzReadFloats(f *testing.F) {
	f.Add(file("'>i2'", "True", "2, 1, 2", "abcdefgh"))
	f.Add(file("'<U1'", "False", "", "abcd"))
	f.Fuzz(func(t *testing.T, data string) {
		if _, values, err := ReadFloats(strings.NewReader(data), upToOneMegabyte); err == nil && len(values) > len(data) {
			t.Errorf("%d bytes gave %d values", len(data), len(values))
		}
	})
}
