package cache

import (
	"encoding/hex"
	"errors"
	"io"
	"strconv"

	"lukechampine.com/blake3"
)

// Hash is a BLAKE3 digest: of a value, of a file, or of the facts that make a key.
type Hash [32]byte

// Sum hashes data.
func Sum(data []byte) Hash { return blake3.Sum256(data) }

func (h Hash) String() string { return hex.EncodeToString(h[:]) }

func (h Hash) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, h[:]), nil }

func (h *Hash) UnmarshalText(text []byte) error {
	if len(text) != 2*len(h) {
		return errors.New("a hash has 64 hexadecimal digits")
	}
	_, err := hex.Decode(h[:], text)
	return err
}

// Hasher hashes what is written to it.
type Hasher struct {
	small []byte // most values and files are tiny, and hash fastest in one call
	large *blake3.Hasher
}

func (h *Hasher) Write(data []byte) (int, error) {
	const smallLimit = 16 << 10
	if h.large == nil && len(h.small)+len(data) <= smallLimit {
		h.small = append(h.small, data...)
		return len(data), nil
	}
	if h.large == nil {
		h.large = blake3.New(len(Hash{}), nil)
		h.large.Write(h.small)
	}
	return h.large.Write(data)
}

// Sum returns the hash of all that was written.
func (h *Hasher) Sum() Hash {
	if h.large == nil {
		return Sum(h.small)
	}
	return Hash(h.large.Sum(nil))
}

// sumReader hashes a stream of about that size.
func sumReader(r io.Reader, size int64) (Hash, error) {
	var h Hasher
	_, err := io.CopyBuffer(&h, struct{ io.Reader }{r}, make([]byte, min(size+1, 1<<20)))
	return h.Sum(), err
}

// Key collects facts into a hash. Each piece goes in with its length, so no two lists of facts run together.
type Key []byte

// Add appends one fact.
func (k *Key) Add(pieces ...string) {
	for _, piece := range pieces {
		*k = append(append(strconv.AppendInt(*k, int64(len(piece)), 10), ':'), piece...)
	}
	*k = append(*k, '\n')
}

// Sum returns the hash of the facts.
func (k Key) Sum() Hash { return Sum(k) }
