package cache

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/xp/xp/stages"
)

func must(t *testing.T, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, dir string) *Cache {
	c, err := Open(dir)
	must(t, err)
	t.Cleanup(func() { c.Close() })
	return c
}

// large returns a value of each way of loading that is too large to stay in its entry.
func large(letter string) []stages.Value {
	text := strings.Repeat(letter, 2*inlineLimit)
	content := func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(text)), nil }
	return []stages.Value{
		stages.NewImages(stages.Shape{Count: 1, Height: 1, Width: len(text), Levels: 256}, []byte(text)),
		&stages.File{Entries: []stages.FileEntry{{Size: int64(len(text)), Open: content}}},
	}
}

// put stores an entry that was last used that long ago.
func put(t *testing.T, c *Cache, name string, value stages.Value, age time.Duration) (Hash, Stored) {
	key, then := Sum([]byte(name)), time.Now().Add(-age)
	stored, err := c.Store("out", value)
	must(t, err)
	must(t, c.Put(key, &Entry{Outputs: []Stored{stored}}))
	must(t, errors.Join(os.Chtimes(c.path("entries", key), then, then), os.Chtimes(c.path("values", stored.Hash), then, then)))
	return key, stored
}

// eachDamage calls check with each byte of a file flipped in turn, and with the file cut off before each.
func eachDamage(t *testing.T, path string, step int, check func(at int)) {
	sound, err := os.ReadFile(path)
	must(t, err)
	for at := 0; at < len(sound); at += step {
		sound[at] ^= 0x20
		must(t, os.WriteFile(path, sound, 0o666))
		check(at)
		sound[at] ^= 0x20
		must(t, os.WriteFile(path, sound[:at], 0o666))
		check(at)
	}
}

func TestADamagedEntryIsNotServed(t *testing.T) {
	c := open(t, t.TempDir())
	key, stored := put(t, c, "a", large("a")[0], 0)
	if entry := c.Get(key); entry == nil || entry.Output("out").Hash != stored.Hash || entry.Output("out").Size != stored.Size {
		t.Fatalf("the sound entry is %+v", entry)
	}
	other, _ := put(t, c, "b", large("b")[0], 0)
	if must(t, os.Rename(c.path("entries", other), c.path("entries", key))); c.Get(key) != nil {
		t.Error("an entry is served under another's name")
	}
	put(t, c, "a", large("a")[0], 0)
	eachDamage(t, c.path("entries", key), 1, func(at int) {
		if c.Get(key) != nil {
			t.Errorf("damage at %d is served", at)
		}
	})
}

func TestADamagedValueIsNotServed(t *testing.T) {
	c := open(t, t.TempDir())
	for _, value := range large("a") {
		_, stored := put(t, c, "a", value, 0)
		loaded, err := c.Load(stored, value.Type())
		must(t, err)
		if again, err := c.Store("out", loaded); err != nil || again.Hash != stored.Hash {
			t.Errorf("the %s comes back as another: %v", value.Type().Name, err)
		}
		eachDamage(t, c.path("values", stored.Hash), 13, func(at int) {
			if _, err := c.Load(stored, value.Type()); !errors.Is(err, ErrDamaged) {
				t.Errorf("damage to the %s at %d gives %v", value.Type().Name, at, err)
			}
		})
	}
}

func TestAFolderInTheWayIsReplaced(t *testing.T) {
	c, key := open(t, t.TempDir()), Sum([]byte("a"))
	must(t, os.MkdirAll(filepath.Join(c.path("entries", key), "inner"), 0o777))
	if put(t, c, "a", large("a")[0], 0); c.Get(key) == nil {
		t.Error("the entry is not there")
	}
}

func TestKeysDoNotRunTogether(t *testing.T) {
	seen := map[Hash][][]string{}
	for _, facts := range [][][]string{{{"ab"}}, {{"a", "b"}}, {{"a"}, {"b"}}, {{"ab", ""}}, {{"a\n1:b"}}, {{"a1:b"}}, {{"ab"}, {}}} {
		var key Key
		for _, fact := range facts {
			key.Add(fact...)
		}
		if other, twice := seen[key.Sum()]; twice {
			t.Errorf("%q and %q have one key", facts, other)
		}
		seen[key.Sum()] = facts
	}
}

func TestALockHoldsOthersBackUntilTheyGiveUp(t *testing.T) {
	dir, key := t.TempDir(), Sum(nil)
	unlock, err := open(t, dir).Lock(t.Context(), key, func() { t.Error("the first has to wait") })
	must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	giveUp, err := open(t, dir).Lock(ctx, key, cancel)
	if giveUp(); !errors.Is(err, context.Canceled) {
		t.Errorf("the second did not wait: %v", err)
	}
	last, err := open(t, dir).Lock(t.Context(), key, unlock)
	must(t, err)
	last()
	if left, _ := os.ReadDir(filepath.Join(dir, "locks")); len(left) > 0 {
		t.Errorf("%v are left", left)
	}
}

func TestTrim(t *testing.T) {
	const day = 24 * time.Hour
	for name, c := range map[string]struct {
		limits       Limits
		using, keeps string
	}{
		"by age":                {Limits{Age: 2*day + time.Hour, Size: -1}, "", "ab"},
		"by size, oldest first": {Limits{Age: 9 * day, Size: 3 * inlineLimit}, "", "a"},
		"sparing what is used":  {Limits{Age: 9 * day, Size: 0}, "c", "c"},
		"on trial":              {Limits{DryRun: true}, "", "abc"},
	} {
		t.Run(name, func(t *testing.T) {
			writer, values := open(t, t.TempDir()), map[string]Stored{}
			for i, letter := range []string{"a", "b", "c"} {
				_, values[letter] = put(t, writer, letter, large(letter)[0], time.Duration(i+1)*day)
			}
			must(t, writer.Close())
			foreign := filepath.Join(writer.Dir, "runs", "notes.txt")
			must(t, os.WriteFile(foreign, nil, 0o666))
			reader := open(t, writer.Dir)
			reader.Get(Sum([]byte(c.using)))
			_, err := reader.Scratch()
			must(t, err)

			_, err = open(t, writer.Dir).Trim(c.limits)
			must(t, err)
			for letter, stored := range values {
				_, err := reader.Load(stored, stages.ImagesType)
				if want, has := strings.Contains(c.keeps, letter), reader.Get(Sum([]byte(letter))) != nil; has != want || (err == nil) != want {
					t.Errorf("%s: its entry is kept: %v; loading its value gives %v", letter, has, err)
				}
			}
			_, err = os.Stat(foreign)
			must(t, err)
		})
	}
}

func TestTrimSparesATaskWhoseLockItCannotSee(t *testing.T) {
	task := open(t, t.TempDir())
	submission := task.Submission(Hash{})
	must(t, os.MkdirAll(submission, 0o777))
	must(t, task.Join(submission))
	scratch, err := task.Scratch()
	must(t, err)
	must(t, task.lease.lock.Unlock()) // as it looks from another machine, where locks are local

	_, err = open(t, task.Dir).Trim(Limits{})
	must(t, err)
	if Lost(scratch) {
		t.Error("the folder in which the task works is gone")
	}
}
