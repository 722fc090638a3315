package kernel

import (
	"embed"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"testing"
)

//go:embed *_amd64.s
var assembly embed.FS

// A processor that has more than [Paths] checks for would run these faults without complaint, so they are sought in the text.
func TestAssemblyKeepsToItsPath(t *testing.T) {
	var (
		narrow = strings.Fields("CMOV MMX+ SSE SSE2 AVX AVX2 FMA3 BMI BMI2 POPCNT")
		wide   = append(strings.Fields("AVX512F AVX512BW AVX512DQ AVX512VL"), narrow...)

		function     = regexp.MustCompile(`(?m)(?:^// Requires: (.*)\n)?^TEXT ·(\w+).*\n((?:\t.*\n|\w+:\n|\n)*)`)
		wideRegister = regexp.MustCompile(`\b(Z\d+|K\d|[XY](1[6-9]|[23]\d))\b`)
		upperHalf    = regexp.MustCompile(`\b[YZ]\d+\b`)
	)
	files, _ := fs.Glob(assembly, "*")
	for _, file := range files {
		text, _ := fs.ReadFile(assembly, file)
		functions := function.FindAllStringSubmatch(string(text), -1)
		if want := strings.Count(string(text), "\nTEXT "); len(functions) != want {
			t.Errorf("%s: read %d functions of %d", file, len(functions), want)
		}
		for _, f := range functions {
			features, name, body := strings.Fields(strings.ReplaceAll(f[1], ",", "")), f[2], f[3]
			allowed := narrow
			switch {
			case strings.HasSuffix(name, "AVX512"):
				allowed = wide
			case strings.HasSuffix(name, "VBMI2"): // its caller checks for that, beside the path
				allowed = append([]string{"AVX512VBMI2"}, wide...)
			default:
				if register := wideRegister.FindString(body); register != "" {
					t.Errorf("%s uses %s, a register of AVX-512", name, register)
				}
			}
			for _, feature := range features {
				if !slices.Contains(allowed, feature) {
					t.Errorf("%s needs %s, which its path does not promise", name, feature)
				}
			}
			if upperHalf.MatchString(body) && strings.Count(body, "\tVZEROUPPER\n") != strings.Count(body, "\tRET\n") {
				t.Errorf("%s returns without VZEROUPPER, which slows the scalar code after it", name)
			}
		}
	}
}
