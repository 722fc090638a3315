package results

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/xp/xp/runner/internal/atomicfile"
	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/stages/driver"
)

// tagsFolder, in a series, has a file for each tag. So git can merge the tags of several people.
const tagsFolder = "tags"

// Tag is a user's name for a version. It is kept beside the version, which never changes.
type Tag struct {
	Name    string      `json:"-"`
	Version string      `json:"version"` // the name that its folder had
	Digest  digest.Hash `json:"digest"`  // by which it is known if it is given another number
	Note    string      `json:"note,omitempty"`
}

// reservedTag matches what can stand after @ already.
var reservedTag = driver.LazyRegexp(`^(?i:v?\d+|latest|scratch)$`)

const longestTag = 64

// CheckTag refuses a name that cannot be a tag.
func CheckTag(name string) error {
	const punctuation = "._-"
	isBarred := func(c rune) bool {
		return !unicode.IsLetter(c) && !unicode.IsDigit(c) && !strings.ContainsRune(punctuation, c)
	}
	beginsBadly := name == "" || strings.IndexAny(name, punctuation) == 0
	if beginsBadly || len(name) > longestTag || strings.ContainsFunc(name, isBarred) {
		const rule = "begins with a letter or digit, and has up to %d of those, dots, dashes and underscores"
		return fmt.Errorf("%q cannot be a tag, which "+rule, name, longestTag)
	}
	if reservedTag().MatchString(name) {
		return fmt.Errorf("%q cannot be a tag, since it names a version already", name)
	}
	return nil
}

func (s Series) tagPath(name string) string {
	return filepath.Join(s.path(tagsFolder), name+markExtension)
}

// Tags returns the tags that can be read, in the order of their names.
func (s Series) Tags() (all []Tag) {
	tags, _ := s.readTags() // CheckTags tells of the others
	for _, tag := range tags {
		if tag.err == nil {
			all = append(all, tag.value)
		}
	}
	return all
}

// CheckTags returns an error if one of the named tags cannot be read, or any tag if none is named.
func (s Series) CheckTags(names ...string) error {
	tags, err := s.readTags()
	for _, tag := range tags {
		isIt := func(name string) bool { return strings.EqualFold(name, tag.value.Name) }
		if tag.err != nil && (len(names) == 0 || slices.ContainsFunc(names, isIt)) {
			return tag.err
		}
	}
	return err
}

func (s Series) readTags() ([]*mark[Tag], error) {
	tags, err := readMarks[Tag](s.path(tagsFolder))
	for _, tag := range tags {
		tag.value.Name = strings.TrimSuffix(tag.file, markExtension)
	}
	return tags, err
}

// Tag returns the tag of that name. Case is ignored, as some file systems do.
func (s Series) Tag(name string) (tag Tag, found bool) {
	for _, tag := range s.Tags() {
		if strings.EqualFold(tag.Name, name) {
			return tag, true
		}
	}
	return Tag{}, false
}

// Tagged returns the version that a tag names.
func (s Series) Tagged(tag Tag) (Version, error) {
	given := Version(s.path(filepath.Base(tag.Version)))
	if version := given.Follow(tag.Digest); version != "" {
		return version, nil
	}
	return "", fmt.Errorf("the tag %s was given to %s, but no version here has those results", tag.Name, given.Name())
}

// Tags returns the version's tags.
func (v Version) Tags() (own []Tag) {
	all := v.Series().Tags()
	if len(all) == 0 {
		return nil
	}
	header, err := v.Header()
	for _, tag := range all {
		mayBeOwn := err != nil || tag.Digest == header.Digest // which spares a search for each of the others
		if !mayBeOwn {
			continue
		}
		if tagged, _ := v.Series().Tagged(tag); tagged == v {
			own = append(own, tag)
		}
	}
	return own
}

// SetTag gives the version a tag, which it takes from any other.
func (v Version) SetTag(name, note string) error {
	header, err := v.Header()
	if err != nil {
		return err
	}
	if known, found := v.Series().Tag(name); found {
		name = known.Name
	}
	text, err := json.MarshalIndent(Tag{Version: filepath.Base(string(v)), Digest: header.Digest, Note: note}, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(v.Series().tagPath(name), append(text, '\n'), atomicfile.Options{Durable: true})
}

// RemoveTag deletes one of the series' Tags.
func (s Series) RemoveTag(tag Tag) error { return os.Remove(s.tagPath(tag.Name)) }
