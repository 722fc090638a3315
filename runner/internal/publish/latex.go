package publish

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/xp/xp/stages/driver"
)

var macroName = driver.LazyRegexp(`^[\w.:/-]*$`)

// macroHeader defines \xp unless another published file has. A name that no file gives stops the paper's build.
const macroHeader = `% Written by xp publish. Use these as \xp{name}.
\providecommand{\xp}[1]{\ifcsname xp@\detokenize{#1}\endcsname\csname xp@\detokenize{#1}\expandafter\endcsname
  \else\PackageError{xp}{No published number is called \detokenize{#1}}{Run xp publish.}\fi}%
`

// macros writes the numbers that have a value.
func (g grid) macros() []byte {
	text := []byte(macroHeader)
	for _, c := range g {
		if number := c.cells[0]; number.data != nil {
			text = fmt.Appendf(text, `\expandafter\gdef\csname xp@%s\endcsname{%s}%%`+"\n", c.heading, number.latex())
		}
	}
	return text
}

// rules are the commands that draw a table's lines.
type rules struct{ top, middle, bottom, underGroup string }

var (
	plainRules    = rules{top: `\hline`, middle: `\hline`, bottom: `\hline`, underGroup: `\cline`}
	booktabsRules = rules{top: `\toprule`, middle: `\midrule`, bottom: `\bottomrule`, underGroup: `\cmidrule(lr)`}
)

// tabular leaves the float and its caption to the paper.
func (g grid) tabular(booktabs bool) []byte {
	comment := "% Written by xp publish."
	rules := plainRules
	if booktabs {
		comment += ` It needs \usepackage{booktabs}.`
		rules = booktabsRules
	}
	lines := []string{comment, `\begin{tabular}{` + g.alignment() + `}`, rules.top}
	lines = append(lines, g.groupLines(rules)...)
	lines = append(lines, g.latexRow(func(c column) string { return escapeLaTeX(c.heading) }), rules.middle)
	for y := range g.height() {
		lines = append(lines, g.latexRow(func(c column) string { return c.cells[y].latex() }))
	}
	lines = append(lines, rules.bottom, `\end{tabular}%`)
	return []byte(strings.Join(lines, "\n") + "\n")
}

func (g grid) alignment() string {
	var letters strings.Builder
	for _, c := range g {
		if c.numeric {
			letters.WriteByte('r')
		} else {
			letters.WriteByte('l')
		}
	}
	return letters.String()
}

func (g grid) latexRow(textOf func(column) string) string {
	var cells []string
	for _, c := range g {
		cells = append(cells, textOf(c))
	}
	return strings.Join(cells, " & ") + ` \\`
}

// groupLines returns the row of headings that span several columns, and the rules under them; or nothing.
func (g grid) groupLines(rules rules) []string {
	var headings, underlines []string
	for from := 0; from < len(g); {
		group := g[from].group
		if group == "" {
			headings = append(headings, "")
			from++
			continue
		}
		to := from
		for to < len(g) && g[to].group == group {
			to++
		}
		headings = append(headings, fmt.Sprintf(`\multicolumn{%d}{c}{%s}`, to-from, escapeLaTeX(group)))
		underlines = append(underlines, fmt.Sprintf(`%s{%d-%d}`, rules.underGroup, from+1, to))
		from = to
	}
	if underlines == nil {
		return nil
	}
	return []string{strings.Join(headings, " & ") + ` \\`, strings.Join(underlines, " ")}
}

func (c cell) latex() string {
	if c.parts != nil {
		var text strings.Builder
		for _, part := range c.parts {
			text.WriteString(cell{printed: part}.latex())
		}
		return text.String()
	}
	if !c.numeric {
		return escapeLaTeX(c.String())
	}
	text := latexNumber(c.value)
	hasMath := text != c.value
	if c.spread != "" {
		spread := latexNumber(c.spread)
		hasMath = hasMath || spread != c.spread
		text += ` \ensuremath{\pm} ` + spread
	}
	text = escapeLaTeX(c.before) + text + escapeLaTeX(c.after)
	switch {
	case c.bold && hasMath:
		return `\textbf{\boldmath ` + text + `}`
	case c.bold:
		return `\textbf{` + text + `}`
	}
	return text
}

// latexNumber sets a number as mathematics if it is negative or infinite, or has an exponent.
func latexNumber(number string) string {
	text := strings.Replace(number, "Inf", `\infty`, 1)
	if mantissa, exponent, found := strings.Cut(text, "e"); found {
		power, _ := strconv.Atoi(strings.TrimSpace(exponent)) // xp printed it
		text = fmt.Sprintf(`%s\times10^{%d}`, mantissa, power)
	}
	if strings.ContainsAny(text, `-\`) {
		return `\ensuremath{` + text + `}`
	}
	return number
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
	// pdflatex does not know these characters. Each word is one of them, and then its command.
	const symbols = "αalpha βbeta γgamma δdelta εvarepsilon ζzeta ηeta θtheta ιiota κkappa λlambda " +
		"μmu νnu ξxi πpi ρrho σsigma τtau υupsilon φvarphi χchi ψpsi ωomega " +
		"ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΦPhi ΨPsi ΩOmega ≤leq ≥geq ≠neq ≈approx ∞infty"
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
