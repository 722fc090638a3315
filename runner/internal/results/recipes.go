package results

import (
	"bufio"
	"bytes"
	"encoding/hex"
	"fmt"
	"io"
	"iter"
	"os"
	"strconv"
)

// The RecipesFile is an index of the results that a version can supply, so that finding one seldom needs a manifest.
// Each has a line, with the start of its recipe in hexadecimal, a space, and the time that [Computation.ComputedAt] gives.

// recipePrefix is the start of a recipe. It is enough to tell which manifests are worth reading.
type recipePrefix [8]byte

// WriteRecipes writes the RecipesFile.
func (m *Manifest) WriteRecipes(w io.Writer) error {
	for computation := range m.Computations() {
		if !computation.canSupply() {
			continue
		}
		prefix := recipePrefix(computation.Recipe[:])
		if _, err := fmt.Fprintf(w, "%x %d\n", prefix, computation.ComputedAt()); err != nil {
			return err
		}
	}
	return nil
}

// canSupply reports whether a version holds enough of it to stand in for the cache: only a command's files
// are saved byte for byte.
func (c *Computation) canSupply() bool {
	return c.Reads != nil && c.Error == ""
}

// ComputedAt returns the time by which the results of one recipe are ranked: the later goes first. It is 0 for one that
// was not computed for just this recipe and these reads, so that any other goes before it.
func (c *Computation) ComputedAt() int64 {
	if c.Accepted != nil || c.Unstable {
		return 0
	}
	return c.Ended
}

// recipes yields the lines of the version's RecipesFile. One that has no such file supplies nothing.
func (v Version) recipes() iter.Seq2[recipePrefix, int64] {
	return func(yield func(recipePrefix, int64) bool) {
		file, err := os.Open(v.Path(RecipesFile))
		if err != nil {
			return
		}
		defer file.Close()
		for lines := bufio.NewScanner(file); lines.Scan(); {
			digits, timeText, _ := bytes.Cut(lines.Bytes(), []byte(" "))
			var prefix recipePrefix
			if len(digits) != hex.EncodedLen(len(prefix)) {
				continue
			}
			if _, err := hex.Decode(prefix[:], digits); err != nil {
				continue
			}
			computedAt, _ := strconv.ParseInt(string(timeText), 10, 64) // without a time, it goes last
			if !yield(prefix, computedAt) {
				return
			}
		}
	}
}
