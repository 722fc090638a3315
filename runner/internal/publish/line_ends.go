package publish

// Git may change the line ends of a published file. This file compares and hashes text so that this is no edit.

import (
	"bytes"

	"github.com/xp/xp/runner/internal/digest"
)

// isBinary goes by git's rule: a file is not text if it has a NUL near its start.
func isBinary(data []byte) bool {
	const examined = 8000
	return bytes.IndexByte(data[:min(len(data), examined)], 0) >= 0
}

// unixText gives text Unix line ends, since git may have changed them.
func unixText(data []byte) []byte {
	if isBinary(data) {
		return data
	}
	return bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
}

func sameBytes(a, b []byte) bool { return bytes.Equal(unixText(a), unixText(b)) }

func hashOf(data []byte) digest.Hash { return digest.Sum(unixText(data)) }
