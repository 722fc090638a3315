package report_test

import (
	"bytes"
	"fmt"
	"image/color"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

// printOnA4 returns the path of a PDF of the page.
func (b tab) printOnA4() string {
	b.Helper()
	printed, err := chromedp.Run(b.ctx, chromedp.PrintToPDF(chromedp.PDFPaper(chromedp.PaperA4)))
	if err != nil {
		b.Fatal(err)
	}
	path := filepath.Join(b.TempDir(), "report.pdf")
	if err := os.WriteFile(path, printed, 0o666); err != nil {
		b.Fatal(err)
	}
	return path
}

func poppler(t *testing.T, program string, args ...string) []byte {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		t.Skip("it needs", program)
	}
	output, err := exec.Command(program, args...).Output()
	if err != nil {
		t.Fatal(program, err)
	}
	return output
}

// redHeight returns how many rows of pixels on one page of a PDF have pure red, at 24 pixels to the inch.
func redHeight(t *testing.T, pdf string, number int) int {
	t.Helper()
	drawn := poppler(t, "pdftoppm", "-png", "-r", "24", "-f", fmt.Sprint(number), "-l", fmt.Sprint(number), pdf)
	picture, err := png.Decode(bytes.NewReader(drawn))
	if err != nil {
		t.Fatal(err)
	}
	rows := 0
	for y := range picture.Bounds().Dy() {
		for x := range picture.Bounds().Dx() {
			if color.RGBAModel.Convert(picture.At(x, y)) == (color.RGBA{R: 255, A: 255}) {
				rows++
				break
			}
		}
	}
	return rows
}

func TestPrinting(t *testing.T) {
	needsShell(t)
	var metrics []string
	for i := range 14 {
		metrics = append(metrics, fmt.Sprintf("a_long_metric_%d: n + %d.004", i, 1000*(i+1)))
	}
	b := open(t, reportOf(t, `
stages: {a: {use: noise, seed: "${n}", save: false}}
metrics: {`+strings.Join(metrics, ", ")+`}
sweep: {grid: {n: "${0..89}"}}
summary:
  draw:
    use: command
    run: |
      for name in a b c; do
        echo "<svg xmlns='http://www.w3.org/2000/svg' width='400' height='600'>
          <rect id='$name' width='400' height='600' fill='red'/></svg>" > $name.svg
      done
    outputs: {a: a.svg, b: b.svg, c: c.svg}
`))
	pdf := b.printOnA4()
	pages := strings.Split(strings.TrimSuffix(string(poppler(t, "pdftotext", "-layout", pdf, "-")), "\f"), "\f")

	// Every point is there, with every number whole, and each page of the list has its headings.
	pointRow := regexp.MustCompile(`(?m)^ *\d+(?: +\d+)?(?: +\d+\.004){2,} *$`)
	var rows []string
	for i, text := range pages {
		found := pointRow.FindAllString(text, -1)
		if found != nil && !regexp.MustCompile(`point +(?:n +)?a_long_metric_\d+`).MatchString(text) {
			t.Errorf("page %d has rows without headings:\n%s", i+1, text)
		}
		rows = append(rows, found...)
	}
	list := strings.Join(rows, " ") + " "
	for n := range 90 {
		for i := range metrics {
			if number := fmt.Sprintf(" %d.004 ", n+1000*(i+1)); !strings.Contains(list, number) {
				t.Fatalf("the printed list lacks%s:\n%s", number, strings.Join(pages, "\n"))
			}
		}
	}

	// Each figure is 150 pixels high here. Two do not fit on a page, and none is cut.
	whole := 0
	for i := range pages {
		switch height := redHeight(t, pdf, i+1); {
		case height >= 147 && height <= 151:
			whole++
		case height > 0:
			t.Errorf("page %d has %d rows of a figure", i+1, height)
		}
	}
	if whole != 3 {
		t.Errorf("%d figures are printed whole", whole)
	}
	b.want(`all(".printed").length`, "0")
}
