// Package digest hashes values, files, and the facts that make a key.
package digest

import (
	"encoding/hex"
	"errors"
	"io"
	"strconv"
	"sync"

	"lukechampine.com/blake3"
)

// Hash is a BLAKE3 digest.
type Hash [32]byte

// Sum hashes data.
func Sum(data []byte) Hash { return blake3.Sum256(data) }

// IsZero reports whether h is the zero Hash, which stands for none.
func (h Hash) IsZero() bool { return h == Hash{} }

func (h Hash) String() string { return hex.EncodeToString(h[:]) }

func (h Hash) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, h[:]), nil }

func (h *Hash) UnmarshalText(text []byte) error {
	if len(text) != 2*len(h) {
		return errors.New("a hash has 64 hexadecimal digits")
	}
	_, err := hex.Decode(h[:], text)
	return err
}

// Short is half of a hash. That still tells all things apart, and halves a table that has an entry for each step.
type Short [16]byte

// Short returns the first half of the hash.
func (h Hash) Short() Short { return Short(h[:]) }

// Hasher hashes what is written to it. The zero Hasher is ready for use.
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

// SumReader hashes a stream of about that size.
func SumReader(r io.Reader, size int64) (Hash, error) {
	var h Hasher
	buffer := make([]byte, min(max(size+1, 512), max(size/16, 64<<10), 1<<20))
	_, err := io.CopyBuffer(&h, struct{ io.Reader }{r}, buffer) // the wrapper keeps r from bringing a smaller buffer
	return h.Sum(), err
}

// Key collects facts into a hash. Each piece goes in with its length, so no two lists of facts run together.
type Key []byte

// Add appends one fact.
func (k *Key) Add(pieces ...string) {
	text := *k
	for _, piece := range pieces {
		text = strconv.AppendInt(text, int64(len(piece)), 10)
		text = append(text, ':')
		text = append(text, piece...)
	}
	*k = append(text, '\n')
}

// AddHash appends a fact that is a label and a hash.
func (k *Key) AddHash(label string, hash Hash) { k.Add(label, string(hash[:])) }

// Sum returns the hash of the facts.
func (k Key) Sum() Hash { return Sum(k) }

var keyBuffers = sync.Pool{New: func() any { return new(Key) }}

// SumFacts returns the hash of the facts that add collects. It allocates nothing, so it suits what each step needs.
func SumFacts(add func(facts *Key)) Hash {
	facts := keyBuffers.Get().(*Key)
	defer keyBuffers.Put(facts)
	*facts = (*facts)[:0]
	add(facts)
	return facts.Sum()
}
