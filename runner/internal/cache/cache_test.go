package cache

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/store"
)

const (
	day      = 24 * time.Hour
	blobSize = 4000
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, dir string) *Cache {
	c, err := Open(dir)
	must(t, err)
	t.Cleanup(func() { c.Close() })
	return c
}

func recipeOf(name string) digest.Hash { return digest.Sum([]byte(name)) }

func age(t *testing.T, by time.Duration, paths ...string) {
	then := time.Now().Add(-by)
	for _, path := range paths {
		must(t, os.Chtimes(path, then, then))
	}
}

// add records a result whose one output is a tree with one large file, and returns that file.
func add(t *testing.T, c *Cache, letter string) store.Ref {
	file, err := c.Store.PutBytes([]byte(strings.Repeat(letter, blobSize)))
	must(t, err)
	tree, err := c.Store.PutTree(&store.Tree{Entries: []store.TreeEntry{{Content: file}}})
	must(t, err)
	must(t, c.Add(recipeOf(letter), &Result{Outputs: []Output{{Name: "out", Ref: tree, IsTree: true}}}))
	return file
}

func TestADamagedEntryIsNotServed(t *testing.T) {
	c := open(t, t.TempDir())
	add(t, c, "a")
	add(t, c, "b")
	path := c.path(entriesDir, recipeOf("a"))
	sound, err := os.ReadFile(path)
	must(t, err)
	for at := range sound {
		flipped := append([]byte{}, sound...)
		flipped[at] ^= 0x20
		for _, damaged := range [][]byte{flipped, sound[:at]} {
			must(t, os.WriteFile(path, damaged, 0o666))
			if c.Results(recipeOf("a")) != nil {
				t.Fatalf("damage at byte %d is served", at)
			}
		}
	}
	must(t, os.Rename(c.path(entriesDir, recipeOf("b")), path))
	if c.Results(recipeOf("a")) != nil {
		t.Error("an entry is served under another's name")
	}
}

func TestARecipeKeepsAResultForEachSetOfReads(t *testing.T) {
	c := open(t, t.TempDir())
	result := func(reads string, seconds float64) Result {
		ref, err := c.Store.PutBytes([]byte(reads))
		must(t, err)
		return Result{Reads: ref, Seconds: seconds, Notes: []string{reads}, Resumed: true}
	}
	for _, each := range []Result{result("old", 1), result("new", 2), result("old", 3)} {
		must(t, c.Add(recipeOf("a"), &each))
	}
	want := []Result{result("old", 3), result("new", 2)}
	if got := c.Results(recipeOf("a")); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
	c.Drop(recipeOf("a"), result("old", 0).Reads.Hash)
	if got, want := c.Results(recipeOf("a")), []Result{result("new", 2)}; !reflect.DeepEqual(got, want) {
		t.Errorf("after a drop, got %+v", got)
	}
}

func TestALockHoldsOthersBack(t *testing.T) {
	dir := t.TempDir()
	unlock, err := open(t, dir).Lock(recipeOf("a"))
	must(t, err)
	if _, err := open(t, dir).Lock(recipeOf("a")); !errors.Is(err, ErrBusy) {
		t.Errorf("the second got %v", err)
	}
	unlock()
	unlock, err = open(t, dir).Lock(recipeOf("a"))
	must(t, err)
	unlock()
	if left, _ := os.ReadDir(filepath.Join(dir, locksDir)); len(left) > 0 {
		t.Errorf("%v are left", left)
	}
}

func TestALeaseIsDeadOnlyOnGoodEvidence(t *testing.T) {
	for name, c := range map[string]struct {
		unlocked, neverLocked, elsewhere, silent, alive bool
	}{
		"its lock is held":                     {silent: true, alive: true},
		"its lock is free":                     {unlocked: true},
		"its owner could not take the lock":    {unlocked: true, neverLocked: true, alive: true},
		"and has long been silent":             {unlocked: true, neverLocked: true, silent: true},
		"it is on a machine with local locks":  {unlocked: true, elsewhere: true, alive: true},
		"that machine has long been silent":    {unlocked: true, elsewhere: true, silent: true},
		"that machine's lock can be seen here": {elsewhere: true, silent: true, alive: true},
	} {
		owner := open(t, t.TempDir())
		folder, err := owner.Scratch()
		must(t, err)
		if c.unlocked {
			must(t, owner.lease.lock.Unlock())
		}
		if c.neverLocked {
			must(t, os.Remove(filepath.Join(folder, leaseLocked)))
		}
		if c.elsewhere {
			moved := filepath.Join(filepath.Dir(folder), strings.Repeat("A", 34))
			must(t, os.Rename(folder, moved))
			folder = moved
		}
		if c.silent {
			age(t, time.Hour, folder)
		}
		_, err = open(t, owner.Dir).Trim(Limits{})
		must(t, err)
		if Lost(folder) == c.alive {
			t.Errorf("%s: gc removed it: %v", name, Lost(folder))
		}
	}
}

func TestTrim(t *testing.T) {
	for name, c := range map[string]struct {
		limits       Limits
		using, keeps string
	}{
		"by age":                {Limits{Age: 2*day + time.Hour, Size: -1}, "", "ab"},
		"by size, oldest first": {Limits{Age: 9 * day, Size: 3 * blobSize / 2}, "", "a"},
		"sparing what is used":  {Limits{Age: 9 * day, Size: 0}, "c", "c"},
		"on trial":              {Limits{DryRun: true}, "", "abc"},
	} {
		t.Run(name, func(t *testing.T) {
			writer := open(t, t.TempDir())
			files := map[string]store.Ref{}
			for i, letter := range []string{"a", "b", "c"} {
				files[letter] = add(t, writer, letter)
				age(t, time.Duration(i+1)*day, writer.path(entriesDir, recipeOf(letter)))
			}
			must(t, writer.Close())
			foreign := filepath.Join(writer.Dir, leasesDir, "notes.txt")
			must(t, os.WriteFile(foreign, nil, 0o666))
			reader := open(t, writer.Dir)
			reader.Results(recipeOf(c.using))
			_, err := reader.Scratch()
			must(t, err)

			_, err = open(t, writer.Dir).Trim(c.limits)
			must(t, err)
			for letter, file := range files {
				want := strings.Contains(c.keeps, letter)
				hasEntry := reader.Results(recipeOf(letter)) != nil
				if hasEntry != want || reader.Store.Has(file) != want {
					t.Errorf("%s: its entry is kept: %v; its file: %v", letter, hasEntry, reader.Store.Has(file))
				}
			}
			_, err = os.Stat(foreign)
			must(t, err)
		})
	}
}

// leaveCheckpoint keeps a workspace whose checkpoint holds text.
func leaveCheckpoint(t *testing.T, c *Cache, recipe, text string, purpose Purpose) *Workspace {
	w, err := c.ClaimWorkspace(recipeOf(recipe), purpose, nil)
	must(t, err)
	must(t, w.Prepare())
	must(t, os.WriteFile(filepath.Join(w.Checkpoint(), "state"), []byte(text), 0o666))
	w.Keep()
	return w
}

func TestAWorkspaceHasOneOwner(t *testing.T) {
	first := open(t, t.TempDir())
	_, err := first.ClaimWorkspace(recipeOf("a"), Purpose{Stage: "fit"}, nil)
	must(t, err)
	second := open(t, first.Dir)
	if _, err := second.ClaimWorkspace(recipeOf("a"), Purpose{}, nil); !errors.Is(err, ErrBusy) {
		t.Errorf("the second got %v", err)
	}
	must(t, first.Close()) // as if it had been killed
	_, err = second.ClaimWorkspace(recipeOf("a"), Purpose{}, nil)
	must(t, err)
}

func TestResumeTakesOnlyACheckpointOfTheSamePurpose(t *testing.T) {
	c := open(t, t.TempDir())
	purpose := Purpose{Spec: "s.yaml", Stage: "fit", Point: "seed=1"}
	other := purpose
	other.Data = recipeOf("other data")
	leaveCheckpoint(t, c, "before the fix", "mine", purpose)
	leaveCheckpoint(t, c, "elsewhere", "not mine", other)

	w, err := c.ClaimWorkspace(recipeOf("after the fix"), purpose, nil)
	must(t, err)
	resumed, err := w.Resume()
	must(t, err)
	if state, _ := os.ReadFile(filepath.Join(w.Checkpoint(), "state")); !resumed || string(state) != "mine" {
		t.Errorf("it resumed from %q", state)
	}
}

func TestGCSparesACheckpointUntilItIsTooOld(t *testing.T) {
	c := open(t, t.TempDir())
	w := leaveCheckpoint(t, c, "a", "state", Purpose{Stage: "fit"})
	trimmed, err := c.Trim(Limits{Age: day, Size: 0})
	must(t, err)
	if !w.HasCheckpoint() || len(trimmed.KeptFolders) != 1 || trimmed.KeptBytes == 0 {
		t.Errorf("a young checkpoint: %+v", trimmed)
	}
	age(t, 2*day, w.Dir, w.Checkpoint(), filepath.Join(w.Dir, aboutFile))
	trimmed, err = c.Trim(Limits{Age: day, Size: -1})
	must(t, err)
	if w.HasCheckpoint() || len(trimmed.RemovedFolders) != 1 {
		t.Errorf("an old checkpoint: %+v", trimmed)
	}
}
