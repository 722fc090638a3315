package publish

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
)

func formatted(t *testing.T, text string) *format {
	t.Helper()
	if text == "" {
		return nil
	}
	f, err := parseFormat(spec.FromData(text, diag.Place{Source: new(diag.Source)}))
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestFormats(t *testing.T) {
	for _, c := range []struct {
		format      string
		value       any
		want, latex string
	}{
		{"", 0.1 + 0.2, "0.3", "0.3"},
		{"", 1234567.89, "1234568", "1234568"},
		{"", 1 << 60, "1152921504606846976", "1152921504606846976"},
		{"%d", 2.5, "3", "3"},
		{"%03d", 7, "007", "007"},
		{"%.1f%%", 97, "97.0%", `97.0\%`},
		{"%.2f", -1e-17, "0.00", "0.00"},
		{"×%.1e", -1234.0, "×-1.2e+03", `×\ensuremath{-1.2\times10^{3}}`},
		{"%d", math.Inf(-1), "-Inf", `\ensuremath{-\infty}`},
		{"%.2f", math.NaN(), "NaN", "NaN"},
		{"(%s)", "one-e", "(one-e)", "(one-e)"},
		{"%d%%", nil, "", ""},
	} {
		got, err := formatted(t, c.format).print(c.value, false)
		latex := cell{printed: got}.latex()
		if err != nil || got.String() != c.want || latex != c.latex {
			t.Errorf("%v as %q is %q and %q, not %q and %q (%v)", c.value, c.format, got, latex, c.want, c.latex, err)
		}
	}
	if got, err := formatted(t, "%d").print("text", false); err == nil {
		t.Errorf("text as %%d is %q", got)
	}
}

func TestPrintedNumbersMayDifferOnlyAsTheirFloatsMay(t *testing.T) {
	for _, c := range []struct {
		format    string
		then, now any
		alike     bool
	}{
		{"", 0.1 + 0.2, 0.30000000000000004, true},
		{"", 0.12345649999, 0.12345650001, true},
		{"", 3.0000000000000004, 3, true},
		{"", 9.9999949e-8, 1e-7, true},
		{"", 5e-7, 1e-7, false},
		{"", 0.1234, 0.1235, false},
		{"", 12345678, 12345679, false},
		{"", -1.5, 1.5, false},
		{"", "run 7", "run 8", false},
		{"", "a", "b", false},
		{"%.2f", 0.97499999999, 0.97500000001, true},
		{"%.2f", 0.974, 0.976, false},
		{"%d", 11.49999999999, 11.50000000001, true},
		{"%d", 11.0, 12.0, false},
	} {
		for _, form := range []form{csvForm, jsonForm, markdownForm, texForm} {
			r := &request{form: form, format: formatted(t, c.format), tolerance: defaultTolerance}
			contentOf := func(value any) content {
				made, err := r.textContent(stages.NewTable([]string{"x"}, [][]any{{value}}))
				if err != nil {
					t.Fatal(err)
				}
				return made
			}
			difference := contentOf(c.now).difference(contentOf(c.then).data, form)
			if (difference == "") != c.alike {
				t.Errorf("%v and %v as %q in %s: the difference is %q", c.then, c.now, c.format, form, difference)
			}
		}
	}
}

// stripes is a 40 by 20 picture, whose first pixel is given.
func stripes(t *testing.T, first uint8, level png.CompressionLevel) stages.Picture {
	t.Helper()
	picture := image.NewGray(image.Rect(0, 0, 40, 20))
	for i := range picture.Pix {
		picture.Pix[i] = uint8(i % 2 * 255)
	}
	picture.SetGray(0, 0, color.Gray{first})
	var file bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: level}).Encode(&file, picture); err != nil {
		t.Fatal(err)
	}
	return stages.Picture{PNG: file.Bytes()}
}

func TestPixelsMayBeCompressedOrRoundedOtherwise(t *testing.T) {
	for _, form := range []form{pngForm, svgForm, pdfForm} {
		now, _ := pictureAs(stripes(t, 0, png.BestCompression), form)
		for first, alike := range map[uint8]bool{0: true, 1: true, 20: false} {
			then, err := pictureAs(stripes(t, first, png.NoCompression), form)
			if difference := (content{data: now}).difference(then, form); err != nil || (difference == "") != alike {
				t.Errorf("%s with a pixel of %d for 0: the difference is %q (%v)", form, first, difference, err)
			}
		}
		if (content{data: now}).difference(now[:len(now)/2], form) == "" {
			t.Errorf("half of a %s passes", form)
		}
	}
}

func TestDrawingsMayRoundOtherwise(t *testing.T) {
	svg := func(x, label string, _ int) []byte {
		return fmt.Appendf(nil, `<svg><path d="M%s,3L4,5"/><text>%s</text></svg>`, x, label)
	}
	pdf := func(x, label string, level int) []byte {
		var packed bytes.Buffer
		packer, _ := zlib.NewWriterLevel(&packed, level)
		fmt.Fprintf(packer, "%s 3 m 4 5 l S BT (%s) Tj ET", x, label)
		packer.Close()
		const file = "%%PDF\n1 0 obj\n<</Length %d /CreationDate (D:%d)>>\nstream\n%s\nendstream\nendobj\n" +
			"xref\n%010[1]d\ntrailer\nstartxref\n%[1]d\n"
		return fmt.Appendf(nil, file, packed.Len(), level, &packed)
	}
	for form, file := range map[form]func(x, label string, level int) []byte{".svg": svg, ".pdf": pdf} {
		now := content{data: file("100", "0.91", zlib.BestCompression)}
		for then, alike := range map[[2]string]bool{
			{"100", "0.91"}: true, {"99.99", "0.91"}: true, {"100.3", "0.91"}: false, {"100", "0.92"}: false,
		} {
			difference := now.difference(file(then[0], then[1], zlib.NoCompression), form)
			if (difference == "") != alike {
				t.Errorf("%s with %v: the difference is %q", form, then, difference)
			}
		}
	}
}

func TestPixelsStayCrispInAPDF(t *testing.T) {
	if _, err := exec.LookPath("pdftoppm"); err != nil {
		t.Skip("it needs pdftoppm")
	}
	file, _ := pictureAs(stripes(t, 0, png.BestSpeed), ".pdf")
	var complaints strings.Builder
	draw := exec.Command("pdftoppm", "-png", "-r", "768", "-") // eight dots to a pixel
	draw.Stdin, draw.Stderr = bytes.NewReader(file), &complaints
	drawn, err := draw.Output()
	if err != nil || complaints.Len() > 0 {
		t.Fatal(err, complaints.String())
	}
	page, err := onWhitePaper(drawn)
	if err != nil {
		t.Fatal(err)
	}
	size, samples := page.Rect.Size(), withoutAlpha(page.Pix)
	if size != image.Pt(320, 160) || samples[3*4] != 0 || samples[3*12] != 255 {
		t.Fatalf("the page is %v, or not striped", size)
	}
	if slices.ContainsFunc(samples, func(sample byte) bool { return sample != 0 && sample != 255 }) {
		t.Error("black and white stripes were drawn with greys")
	}
}
