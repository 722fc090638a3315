package spec

import (
	"regexp"
	"strings"

	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/eval"
)

// This file decides what a scalar without quotes means: a number, a truth value, null or text.

var decimal = regexp.MustCompile(`^[-+]?(\d+(_\d+)*\.?\d*|\.\d+)([eE][-+]?\d+)?$`)

// plainScalar returns the node for a scalar that has no quotes.
func plainScalar(text string, place diag.Place) *Node {
	value := plainValue(text)
	if value == nil {
		return &Node{Place: place}
	}
	return &Node{Place: place, Kind: Scalar, Text: text, Value: value}
}

// plainValue types a scalar that has no quotes. Unlike yaml.v3 it knows no octal and no dates.
func plainValue(text string) any {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return nil
	case "true", "True", "TRUE":
		return true
	case "false", "False", "FALSE":
		return false
	}
	if decimal.MatchString(text) {
		if number, ok := eval.ParseNumber(strings.ReplaceAll(text, "_", "")); ok {
			return number
		}
	}
	return text
}

// StaysText reports whether text without quotes is read as that text, and not as a number, a truth value or null.
func StaysText(text string) bool { return plainValue(text) == text }
