package reads

import (
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"lukechampine.com/blake3"
)

const (
	// largeSize is the size from which a file, or a tree, is known by sizes and times of modification.
	largeSize = 2 << 30
	// coarsestTick is how long after a change another could leave a file's stamp the same.
	coarsestTick = 2 * time.Second
)

// stampedFile is a file as it was at some time.
type stampedFile struct {
	path  string
	stamp stamp
}

// contents knows the states of files' contents. Any goroutine may use it.
type contents struct {
	hashFiles func(paths []string) ([][32]byte, error)

	mutex sync.Mutex
	known map[stampedFile]content
}

type content struct {
	state   string
	settled bool // the stamp was old enough to stand for it
}

// states returns a state for each file. One that has been replaced before it was ever hashed is unstable.
func (c *contents) states(versions []stampedFile) []string {
	states := make([]string, len(versions))
	var unknown []int
	var paths []string
	c.mutex.Lock()
	for i, file := range versions {
		known := c.known[file]
		switch {
		case file.stamp.form != formFile:
			states[i] = formState(file.stamp)
		case file.stamp.size >= largeSize:
			states[i] = metadataState(file.stamp)
		case known.settled:
			states[i] = known.state
		default:
			unknown = append(unknown, i)
			paths = append(paths, file.path)
		}
	}
	c.mutex.Unlock()

	settledBefore := time.Now().Add(-coarsestTick).UnixNano()
	for n, state := range c.hash(paths) {
		file := versions[unknown[n]]
		if filepath.Base(file.path) == virtualenvFile {
			state = virtualenvState(file.path)
		}
		states[unknown[n]] = c.learn(file, content{state, file.stamp.changed < settledBefore})
	}
	return states
}

// learn keeps a file's state if the file is still that version, and returns what is known of the version.
func (c *contents) learn(file stampedFile, found content) string {
	current := stampOf(file.path, true).sameVersion(file.stamp)
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if current {
		c.known[file] = found
	}
	if known, ok := c.known[file]; ok {
		return known.state
	}
	return stateUnstable
}

// hash halves a list that fails, until it has found the files that cannot be read.
func (c *contents) hash(paths []string) []string {
	if len(paths) == 0 {
		return nil
	}
	hashes, err := c.hashFiles(paths)
	switch {
	case err != nil && len(paths) == 1:
		return []string{stateUnreadable}
	case err != nil:
		half := len(paths) / 2
		return append(c.hash(paths[:half]), c.hash(paths[half:])...)
	}
	states := make([]string, len(hashes))
	for i, hash := range hashes {
		states[i] = hashState(hash)
	}
	return states
}

// hashState keeps 128 bits, which no accident can match.
func hashState(hash [32]byte) string { return hex.EncodeToString(hash[:16]) }

func textState(text string) string { return hashState(blake3.Sum256([]byte(text))) }

// metadataState has whole seconds, which is all that some copies keep.
func metadataState(file stamp) string {
	return fmt.Sprintf("%d@%d", file.size, file.modified/int64(time.Second))
}

func virtualenvState(path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		return stateUnreadable
	}
	var kept strings.Builder
	for line := range strings.Lines(string(text)) {
		if !saysWhereMade(line) {
			kept.WriteString(line)
		}
	}
	return textState(kept.String())
}
