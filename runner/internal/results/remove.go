package results

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/xp/xp/stages/driver"
)

// IsListed reports whether a folder is one of its series' versions, and not just any folder with a manifest.
func (v Version) IsListed() bool { return slices.Contains(v.Series().Versions(), v) }

// Remove deletes a version and its tags. It goes whole or not at all, and its number is never used again.
func (v Version) Remove(ctx context.Context) error {
	s := v.Series()
	lock := s.lock(ctx)
	defer lock.Close()
	if err := ctx.Err(); err != nil {
		return err
	}
	s.NoteLatest()
	if s.recordedNumber() < s.highestNumber() {
		return fmt.Errorf("%s is not removed, since %s cannot be written", v.Name(), s.path(numberFile))
	}
	tags := v.Tags()
	hidden := s.hiddenName() // under which the next run clears it away, if this process is killed
	if err := os.Rename(string(v), hidden); err != nil {
		return err
	}
	for _, tag := range tags {
		if err := s.RemoveTag(tag); err != nil {
			return err
		}
	}
	if s.Latest() == "" {
		os.Remove(s.path(latestLink))
	}
	s.NoteLatest()
	return driver.RemoveAll(hidden)
}
