// Package text reads text as editors and other programs save it.
package text

import (
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReader returns r as UTF-8, following its byte order mark if it has one.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, decoder())
}

// Decode is NewReader for text in memory.
func Decode(data []byte) ([]byte, error) {
	if len(data) == 0 || data[0] < utf8.RuneSelf { // no mark, so spare a large file the copy
		return data, nil
	}
	decoded, _, err := transform.Bytes(decoder(), data)
	return decoded, err
}

func decoder() transform.Transformer { return unicode.BOMOverride(encoding.Nop.NewDecoder()) }
