package publish

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

var macroName = pattern(`^[\w.:/-]*$`)

// macroHeader defines \xp unless another published file has. A name that no file gives stops the paper's build.
const macroHeader = `% Written by xp publish. Use these as \xp{name}.
\providecommand{\xp}[1]{\ifcsname xp@\detokenize{#1}\endcsname\csname xp@\detokenize{#1}\expandafter\endcsname
  \else\PackageError{xp}{No published number is called \detokenize{#1}}{Run xp publish.}\fi}%
`

// macros writes the numbers that have a value.
func (g *grid) macros() []byte {
	text := []byte(macroHeader)
	for c, name := range g.headings {
		if g.values[0][c] != nil {
			text = fmt.Appendf(text, "\\expandafter\\gdef\\csname xp@%s\\endcsname{%s}%%\n", name, g.cells[0][c].latex())
		}
	}
	return text
}

// tabular needs no package, and leaves the float and its caption to the paper.
func (g *grid) tabular() []byte {
	var alignment string
	var cells []string
	for c, heading := range g.headings {
		alignment += map[bool]string{true: "r", false: "l"}[g.numeric[c]]
		cells = append(cells, escapeLaTeX(heading))
	}
	text := fmt.Appendf(nil, "%% Written by xp publish.\n\\begin{tabular}{%s}\n\\hline\n%s \\\\\n\\hline\n", alignment, strings.Join(cells, " & "))
	for _, row := range g.cells {
		for c, cell := range row {
			cells[c] = cell.latex()
		}
		text = fmt.Appendf(text, "%s \\\\\n", strings.Join(cells, " & "))
	}
	return append(text, "\\hline\n\\end{tabular}%\n"...)
}

// latex sets a number as mathematics where it has a sign or an exponent.
func (p printed) latex() string {
	value := strings.Replace(p.value, "Inf", `\infty`, 1)
	if mantissa, exponent, found := strings.Cut(value, "e"); found {
		power, _ := strconv.Atoi(strings.TrimSpace(exponent))
		value = fmt.Sprintf(`%s\times10^{%d}`, mantissa, power)
	}
	if !p.numeric || !strings.ContainsAny(value, `-\`) {
		return escapeLaTeX(p.String())
	}
	return escapeLaTeX(p.before) + `\ensuremath{` + value + "}" + escapeLaTeX(p.after)
}

var latexEscapes = sync.OnceValue(func() map[rune]string {
	escapes := map[rune]string{
		'\\': `\textbackslash{}`, '~': `\textasciitilde{}`, '^': `\textasciicircum{}`, '`': `\textasciigrave{}`,
		'<': `\textless{}`, '>': `\textgreater{}`, '|': `\textbar{}`,
		'[': "{[}", '*': "{*}", // after \\ they would be its options
		'−': `\ensuremath{-}`, 'ο': "o",
	}
	for _, special := range `#$%&_{}` {
		escapes[special] = `\` + string(special)
	}
	// pdflatex does not know these characters.
	const symbols = "αalpha βbeta γgamma δdelta εvarepsilon ζzeta ηeta θtheta ιiota κkappa λlambda μmu νnu ξxi πpi ρrho σsigma " +
		"τtau υupsilon φvarphi χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΦPhi ΨPsi ΩOmega ≤leq ≥geq ≠neq ≈approx ∞infty"
	for symbol := range strings.FieldsSeq(symbols) {
		letters := []rune(symbol)
		escapes[letters[0]] = `\ensuremath{\` + string(letters[1:]) + "}"
	}
	return escapes
})

func escapeLaTeX(text string) string {
	var escaped strings.Builder
	var last rune
	for _, c := range text {
		switch escape, special := latexEscapes()[c]; {
		case special:
			escaped.WriteString(escape)
		case unicode.IsControl(c):
			escaped.WriteByte(' ')
		case c == '-' && last == '-': // two would become a dash
			escaped.WriteString("{}-")
		default:
			escaped.WriteRune(c)
		}
		last = c
	}
	return escaped.String()
}
