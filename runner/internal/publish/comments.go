package publish

import (
	"bytes"
	"slices"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

const commentStart = "<!--"

// comment is a place where an HTML comment begins in a Markdown text, or would but for its surroundings.
type comment struct {
	offset int
	code   bool // it is escaped, or in a fenced block or a code span
	// CommonMark takes an indented block for code. MkDocs and others take it for prose, as under `!!! note`.
	indented bool
}

// findComments returns every <!-- of a text, in order.
func findComments(source []byte) []comment {
	var comments []comment
	for from := 0; ; {
		i := bytes.Index(source[from:], []byte(commentStart))
		if i < 0 {
			break
		}
		comments = append(comments, comment{offset: from + i, code: isEscaped(source, from+i)})
		from += i + len(commentStart)
	}
	if comments == nil {
		return nil
	}

	parser := goldmark.DefaultParser() // its extensions would add a millisecond to the start of every command
	reader := text.NewReader(source)
	const byteOrderMark = "\ufeff"
	if bytes.HasPrefix(source, []byte(byteOrderMark)) {
		reader.Advance(len(byteOrderMark))
	}
	_ = ast.Walk(parser.Parse(reader), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering {
			classify(node, source, comments)
		}
		return ast.WalkContinue, nil
	})
	return comments
}

// isEscaped reports whether an odd number of backslashes stands before an offset.
func isEscaped(source []byte, offset int) bool {
	backslashes := offset - len(bytes.TrimRight(source[:offset], `\`))
	return backslashes%2 == 1
}

// classify marks the comments that a node holds, if it is code of some kind.
func classify(node ast.Node, source []byte, comments []comment) {
	switch node := node.(type) {
	case *ast.Text:
		if node.Parent().Kind() == ast.KindCodeSpan {
			markAsCode(between(comments, node.Segment.Start, node.Segment.Stop))
		}
	case *ast.FencedCodeBlock:
		markAsCode(inLines(comments, node.Lines()))
	case *ast.CodeBlock:
		// Read as prose, the block has the same comments in the same order, and may have code of its own.
		inside := inLines(comments, node.Lines())
		for i, asProse := range findComments(node.Lines().Value(source)) {
			inside[i].code = asProse.code
			inside[i].indented = true
		}
	}
}

func markAsCode(comments []comment) {
	for i := range comments {
		comments[i].code = true
	}
}

func inLines(comments []comment, lines *text.Segments) []comment {
	if lines.Len() == 0 {
		return nil
	}
	return between(comments, lines.At(0).Start, lines.At(lines.Len()-1).Stop)
}

// between returns the part of comments that begins from one offset up to another.
func between(comments []comment, from, to int) []comment {
	byOffset := func(c comment, offset int) int { return c.offset - offset }
	first, _ := slices.BinarySearchFunc(comments, from, byOffset)
	last, _ := slices.BinarySearchFunc(comments, to, byOffset)
	return comments[first:last]
}
