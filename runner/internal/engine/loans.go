package engine

import (
	"fmt"
	"slices"
	"sync"

	"github.com/xp/xp/runner/internal/store"
	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
)

// loans are the large files that have been lent to one stage.
type loans struct {
	mu   sync.Mutex
	open []loan
}

type loan struct {
	*store.Loan
	input   string
	content *blobContent
}

// offer returns an input whose large files can be lent.
func (l *loans) offer(input string, file *stages.File) *stages.File {
	isLarge := func(entry stages.FileEntry) bool { return entry.Size >= driver.LendFrom }
	if !slices.ContainsFunc(file.Entries, isLarge) {
		return file
	}
	offered := *file
	offered.Entries = slices.Clone(file.Entries)
	for i, entry := range offered.Entries {
		if content, isBlob := entry.Content.(*blobContent); isBlob {
			offered.Entries[i].Lend = func(path string) error { return l.lend(input, content, path) }
		}
	}
	return &offered
}

func (l *loans) lend(input string, content *blobContent, path string) error {
	lent, err := content.values.cache.Store.Lend(content.ref, path)
	if lent != nil {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.open = append(l.open, loan{lent, input, content})
	}
	return content.values.noteDamage(content.source, err)
}

// end checks that what was lent is unchanged.
func (l *loans) end() (err error) {
	for _, each := range l.open {
		if intact := each.End(); intact {
			continue
		}
		_ = each.content.values.noteDamage(each.content.source, store.ErrDamaged)
		const message = "%s was changed while the command ran; a file of %s or more is lent, not copied, " +
			"so list the input under writable if the command has to change it"
		err = fmt.Errorf(message, each.input, stages.FormatBytes(driver.LendFrom))
	}
	l.open = nil
	return err
}
