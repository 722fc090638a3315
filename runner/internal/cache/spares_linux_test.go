package cache

import (
	"os"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func prepared(t *testing.T, c *Cache, name string) *Workspace {
	t.Helper()
	w, err := c.ClaimWorkspace(recipeOf(name), Purpose{}, nil)
	if err == nil {
		err = w.Prepare()
	}
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func TestARecycledWorkspaceIsLikeANewOne(t *testing.T) {
	c := open(t, t.TempDir())
	first := prepared(t, c, "first")
	if err := os.Chtimes(first.Temp(), time.Time{}, time.Unix(1e9, 0)); err != nil {
		t.Fatal(err)
	}
	first.Recycle()
	second := prepared(t, c, "second")
	if info, err := os.Stat(second.Temp()); err != nil || time.Since(info.ModTime()) > time.Hour {
		t.Errorf("the temporary folder has kept its time; error %v", err)
	}

	if err := unix.Setxattr(second.Folder(), "user.mark", []byte("1"), 0); err != nil {
		second.Remove()
		t.Skip("this file system has no extended attributes:", err)
	}
	second.Recycle()
	third := prepared(t, c, "third")
	defer third.Remove()
	if _, err := unix.Getxattr(third.Folder(), "user.mark", nil); err == nil {
		t.Error("the folder has kept an attribute")
	}
}

func TestARecycledWorkspaceHasItsOwnRecord(t *testing.T) {
	c := open(t, t.TempDir())
	first := prepared(t, c, "first")
	first.Stage = "a name that makes this record the longer one"
	first.Succeeded = true
	must(t, first.Save())
	first.Recycle()

	second, err := c.ClaimWorkspace(recipeOf("second"), Purpose{Stage: "b"}, nil)
	must(t, err)
	defer second.Remove()
	all := c.Workspaces()
	if len(all) != 1 || all[0].Stage != "b" || all[0].Succeeded || !all[0].InUse() {
		t.Errorf("the workspaces are %+v", all)
	}
}

func TestAKilledProcessLeavesNoTemporaryFolder(t *testing.T) {
	dir := t.TempDir()
	killed, alive := open(t, dir), open(t, dir)
	left := prepared(t, killed, "a").Temp()
	inUse := prepared(t, alive, "b")
	defer inUse.Remove()
	killed.lease.lock.Close() // as its death would

	if _, err := open(t, dir).Scratch(); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(left); err == nil {
		t.Errorf("%s is still there", left)
	}
	if _, err := os.Stat(inUse.Temp()); err != nil {
		t.Errorf("that of a running process is gone: %v", err)
	}
}
