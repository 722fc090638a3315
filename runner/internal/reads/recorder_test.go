package reads

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/xp/xp/stages/driver"
)

func TestEachKindOfReadNoticesItsChange(t *testing.T) {
	broughtIn := map[string]string{"absent is new": "absent", "data/b is new": "data/b", "current changed": "v2/x"}
	for want, change := range map[string]func(*world){
		"~/read changed":           func(w *world) { w.write("home/read", "2") },
		"~/read is gone":           func(w *world) { w.must(os.Remove(w.path("home/read"))) },
		"absent is new":            func(w *world) { w.write("project/absent", "") },
		"measured changed":         func(w *world) { w.write("measured", "12") },
		"data/b is new":            func(w *world) { w.write("data/b", "") },
		"current changed":          func(w *world) { w.link("current", "v2") },
		"v1/x changed":             func(w *world) { w.write("v1/x", "2") },
		"script is not executable": func(w *world) { w.must(os.Chmod(w.path("script"), 0o666)) },
		"interpreter changed":      func(w *world) { w.write("interpreter", "#!2") },
		"outside changed":          func(w *world) { w.write("outside", "2") },
		"v1/sibling changed":       func(w *world) { w.write("v1/sibling", "2") },
	} {
		w := newWorld(t)
		for _, name := range strings.Fields("home/read measured probed data/a v1/x v1/sub/y v1/sibling v2/x outside") {
			w.write(name, "1")
		}
		w.write("interpreter", "#!1")
		w.write("script", "#!"+w.path("interpreter")+" -e\n")
		w.link("current", "v1")
		w.link("deep", "v1/sub")
		w.link("work/in", w.path("outside"))
		set := w.begin(driver.Scope{}).
			do(driver.OpRead, "home/read", "project/absent", "current/x", "work/in", "deep/../sibling").
			do(driver.OpStat, "measured").do(driver.OpProbe, "probed").
			do(driver.OpList, "data").do(driver.OpExec, "script").set()

		w.write("home/read", "1")
		w.write("probed", "longer")
		w.write("data/a", "2")
		w.want(set)
		change(w)
		w.want(set, want)

		now := w.checker().AcceptedSet(set, stage{})
		w.want(now)
		differences := []string{want}
		if path := broughtIn[want]; path != "" {
			differences = append(differences, path+" is newly read")
		}
		w.wantTexts(Diff(set, now), differences...)
		w.want(set.Without(w.checker().Changes(set)))
	}
}

func TestWhatIsNoRead(t *testing.T) {
	w := newWorld(t)
	names := strings.Fields(`work/a cache/a home/.cache/matplotlib/fonts home/.netrc project/.git/HEAD
		project/logs/a project/a.tmp home/scratch/a licence-1234.key`)
	for _, name := range names {
		w.write(name, "1")
	}
	scope := driver.Scope{Ignore: []string{"logs", "*.tmp", "~/scratch"}, Secrets: []string{"licence-1234"}}
	c := w.begin(scope).do(driver.OpRead, names...).do(driver.OpList, "project")
	for _, path := range []string{"/proc/self/status", "/dev/urandom", "/etc/passwd", "/etc/ld.so.cache"} {
		c.Saw(driver.Access{Op: driver.OpRead, Path: path, Thread: c})
	}
	set := c.set()
	w.write("project/b.tmp", "")
	w.want(set)
	for _, r := range set.reads {
		if r.kind != kindIgnore && r.kind != kindLink && r != (read{kindFolder, rootProject, "/"}) {
			t.Errorf("%v is a read", r)
		}
	}
}

func TestWhatACommandWritesIsNoRead(t *testing.T) {
	w := newWorld(t)
	for _, name := range []string{"counter", "database", "kept/a", "download/a"} {
		w.write(name, "1")
	}
	c := w.begin(driver.Scope{}).do(driver.OpList, "kept")
	c.do(driver.OpRead, "counter").do(driver.OpReplace, "counter")
	w.write("counter", "22")
	c.do(driver.OpStat, "kept/index").do(driver.OpReplace, "kept/index")
	w.write("kept/index", "")
	c.do(driver.OpReplace, "download", "model")
	w.must(os.Rename(w.path("download"), w.path("model")))
	c.do(driver.OpRead, "model/a")
	// These attempts change nothing.
	c.do(driver.OpUpdate, "database").do(driver.OpMkdir, "kept").do(driver.OpReplace, "kept")
	c.do(driver.OpRead, "kept/a")

	outcome := c.outcome()
	if len(outcome.Notes) != 1 || !strings.Contains(outcome.Notes[0], "read and then changed "+w.path("counter")+",") {
		t.Errorf("got the notes %q", outcome.Notes)
	}
	for _, name := range []string{"counter", "database", "kept/a", "kept/b", "model/a"} {
		w.write(name, "3")
	}
	w.want(outcome.Set, "database changed", "kept/a changed", "kept/b is new")
}

func TestAFileThatIsOnlyTouchedOrMovedIsARead(t *testing.T) {
	w := newWorld(t)
	w.write("touched", "1")
	w.write("moved", "1")
	c := w.begin(driver.Scope{}).do(driver.OpAppend, "touched")
	w.must(os.Chtimes(w.path("touched"), time.Time{}, time.Now().Add(time.Hour)))
	c.do(driver.OpRead, "touched").do(driver.OpReplace, "moved", "busy")
	w.must(os.Rename(w.path("moved"), w.path("busy")))
	c.do(driver.OpRead, "busy").do(driver.OpReplace, "busy", "moved")
	w.must(os.Rename(w.path("busy"), w.path("moved")))
	set := c.set()
	w.want(set)
	w.write("touched", "2")
	w.write("moved", "2")
	w.want(set, "moved changed", "touched changed")
}

func TestAReadThatChangesDuringTheCommandNeverHolds(t *testing.T) {
	w := newWorld(t)
	w.write("edited", "1")
	w.write("touched", "1")
	c := w.begin(driver.Scope{}).do(driver.OpRead, "edited", "touched")
	c.doUpkeep()
	w.write("edited", "22")
	w.must(os.Chtimes(w.path("touched"), time.Time{}, time.Now().Add(time.Hour)))
	outcome := c.outcome()
	w.wantTexts(outcome.Unstable, "edited changed while the command ran")
	w.want(outcome.Set, "edited changed while the command ran")
	w.write("edited", "1")
	w.want(outcome.Set, "edited changed while the command ran")
	w.want(w.checker().AcceptedSet(outcome.Set, stage{}))
}

func TestARunSeesWhatItsOwnCommandsWrite(t *testing.T) {
	w := newWorld(t)
	w.write("data", "1")
	set := w.begin(driver.Scope{}).do(driver.OpRead, "data").set()
	run := w.checker()
	w.wantTexts(run.Changes(set))
	writer := w.beginWith(run, driver.Scope{}).do(driver.OpReplace, "data")
	w.write("data", "22")
	writer.outcome()
	w.wantTexts(run.Changes(set), "data changed")
}

func TestASearchOfPATHIsRepeated(t *testing.T) {
	w := newWorld(t)
	for _, name := range []string{"bin2/found", "bin2/named", "other/found", "other/named"} {
		w.write(name, "#!")
	}
	set := w.begin(driver.Scope{}).
		do(driver.OpStat, "bin1/found", "bin2/found", "bin1/absent", "bin2/absent", "bin1/settings").
		do(driver.OpExec, "bin2/found", "bin2/named").set()

	t.Setenv("PATH", w.path("bin2")+":"+w.path("other"))
	w.write("bin1/found", "#!")
	w.want(set)
	t.Setenv("PATH", w.path("other")+":"+w.path("bin2"))
	w.write("other/absent", "#!")
	w.write("bin1/settings", "")
	w.want(set, "absent is now other/absent", "found is now other/found", "bin1/settings is new")
}

func TestASecondCheckoutIsJudgedByItsOwnFilesAndByTheFirst(t *testing.T) {
	w := newWorld(t)
	w.write("project/lib.py", "1")
	set := w.begin(driver.Scope{}).do(driver.OpRead, "project/lib.py").set()
	w.project = "clone"
	w.write("clone/lib.py", "2")
	w.want(set, "lib.py changed")
	w.write("clone/lib.py", "1")
	w.want(set)
	w.write("project/lib.py", "2")
	w.want(set, "project/lib.py changed")
	w.must(os.RemoveAll(w.path("project")))
	w.want(set)
}

func TestGitCountsOnlyWhereRunNamesIt(t *testing.T) {
	for _, programs := range [][]string{nil, {"git"}} {
		w := newWorld(t)
		w.write("bin1/git", "#!")
		w.write("paper", "1")
		w.write("data", "1")
		c := w.begin(driver.Scope{Programs: programs}).do(driver.OpExec, "bin1/git")
		c.lineage = []string{"git-lfs", "git", "python"}
		c.do(driver.OpRead, "paper")
		c.lineage = nil
		set := c.do(driver.OpRead, "data").set()
		w.write("paper", "2")
		w.write("data", "2")
		if programs == nil {
			w.want(set, "data changed")
		} else {
			w.want(set, "data changed", "paper changed")
		}
	}
}

func TestEqualReadsGiveEqualBytes(t *testing.T) {
	w := newWorld(t)
	w.write("a", "1")
	w.write("b", "1")
	first := w.begin(driver.Scope{}).do(driver.OpStat, "a", "work/1", ".").do(driver.OpRead, "a", "b").set()
	second := w.begin(driver.Scope{}).do(driver.OpRead, "b", "./a", "work/2").set()
	if !bytes.Equal(first.Encode(), second.Encode()) {
		t.Errorf("got\n%s\nand\n%s", first.Encode(), second.Encode())
	}
}

func TestTheJournalCoversAllTriesAtAnyMoment(t *testing.T) {
	w := newWorld(t)
	for _, name := range []string{"early", "late", "next", "log"} {
		w.write(name, "1")
	}
	killed := w.begin(driver.Scope{}).do(driver.OpRead, "early").do(driver.OpStat, "checkpoint/state")
	if _, err := os.Stat(w.path("journal")); err == nil {
		t.Error("there is a journal before there can be a checkpoint")
	}
	killed.do(driver.OpReplace, "checkpoint/state").do(driver.OpRead, "late", "log").do(driver.OpAppend, "log")
	killed.upkeep.timer.Stop()
	w.write("log", "11")
	w.wantTexts(w.checker().JournalChanges(w.path("journal"), stage{}))
	w.write("early", "22")
	w.write("late", "22")
	w.wantTexts(w.checker().JournalChanges(w.path("journal"), stage{}), "early changed", "late changed")

	set := w.begin(driver.Scope{}).do(driver.OpRead, "next").set()
	w.want(set)
	for _, name := range []string{"early", "late", "next", "log"} {
		w.write(name, "333")
	}
	w.want(set, "early changed", "late changed", "next changed")
	kept, err := w.checker().Record(w.path("journal")).Finish()
	if err != nil || !bytes.Equal(kept.Set.Encode(), set.Encode()) {
		t.Errorf("the journal gave %v and %v", kept.Set, err)
	}
}

func TestTheJournalHasADatabaseUntilTheCommandChangesIt(t *testing.T) {
	w := newWorld(t)
	w.write("source", "1")
	w.write("metrics", "1")
	c := w.begin(driver.Scope{}).do(driver.OpUpdate, "source", "metrics").do(driver.OpReplace, "checkpoint/a")
	w.write("metrics", "22")
	c.do(driver.OpReplace, "checkpoint/a").upkeep.timer.Stop()
	w.write("source", "22")
	w.wantTexts(w.checker().JournalChanges(w.path("journal"), stage{}), "source changed")
}

// BenchmarkAccess is the recorder's share in the cost of a watched call to a path that is new to it.
func BenchmarkAccess(b *testing.B) {
	w := newWorld(b)
	w.write("data/train/a", "")
	c := w.begin(driver.Scope{})
	for i := 0; b.Loop(); i++ {
		c.do(driver.OpRead, fmt.Sprint("data/train/", i))
	}
}

func TestAJournalKeepsItsTermsWhateverFollowsThem(t *testing.T) {
	w := newWorld(t)
	w.write("data", "1")
	w.begin(driver.Scope{Ignore: []string{"logs"}}).do(driver.OpReplace, "checkpoint/state").do(driver.OpRead, "data")
	w.wantTexts(w.checker().JournalChanges(w.path("journal"), stage{ignore: []string{"logs"}}))
	w.wantTexts(w.checker().JournalChanges(w.path("journal"), stage{}), "logs is no longer under ignore")
}

func TestAJournalHoldsNoSecretOfALink(t *testing.T) {
	const secret = "licence-1234567890"
	w := newWorld(t)
	w.link("key", secret)
	checker := w.checker()
	checker.secrets = []string{secret}
	c := w.beginWith(checker, driver.Scope{Secrets: []string{secret}}).do(driver.OpReplace, "checkpoint/state")
	c.Saw(driver.Access{Op: driver.OpProbe, Path: w.path("key"), NoFollow: true, Thread: c})
	text, err := os.ReadFile(w.path("journal"))
	w.must(err)
	if strings.Contains(string(text), secret) {
		t.Errorf("the journal is %s", text)
	}
	w.wantTexts(checker.JournalChanges(w.path("journal"), stage{}))
}

func TestABuildToolsSearchOfPATHIsRepeated(t *testing.T) {
	w := newWorld(t)
	w.write("make", "#!")
	w.write("bin2/cc", "#!")
	w.write("other/cc", "#! another")
	c := w.begin(driver.Scope{}).do(driver.OpExec, "make")
	c.lineage = []string{"make"}
	set := c.do(driver.OpStat, "bin1/cc", "bin2/cc").set()
	w.want(set)
	t.Setenv("PATH", w.path("other")+":"+os.Getenv("PATH"))
	if len(w.checker().Changes(set)) == 0 {
		t.Error("another compiler on PATH goes unnoticed")
	}
}

func TestANewTagCountsWhereRunNamesGit(t *testing.T) {
	for _, unwatched := range []bool{false, true} {
		w := newWorld(t)
		w.write("repo/.git/refs/tags/v1", "1")
		w.write("repo/data/a", "1")
		scope := driver.Scope{Programs: []string{"git"}, Words: []string{w.path("repo/data")}, Unwatch: unwatched}
		c := w.begin(scope)
		if !unwatched {
			c.do(driver.OpList, "repo/.git/refs/tags")
		}
		set := c.set()
		w.write("repo/.git/index", "refreshed by git status")
		w.want(set)
		w.write("repo/.git/refs/tags/v2", "2")
		if len(w.checker().Changes(set)) == 0 {
			t.Errorf("unwatched: %v; the tag goes unnoticed", unwatched)
		}
	}
}

func TestAMovedUserCacheIsJudgedByItsOwnFiles(t *testing.T) {
	w := newWorld(t)
	w.write("home/.cache/hub/model", "1")
	set := w.begin(driver.Scope{}).do(driver.OpRead, "home/.cache/hub/model").set()
	t.Setenv("XDG_CACHE_HOME", w.path("scratch"))
	w.write("scratch/hub/model", "1")
	w.want(set)
	w.write("scratch/hub/model", "2")
	w.want(set, "~/.cache/hub/model changed")
}

func TestASecondCheckoutIsJudgedByTheFilesBesideIt(t *testing.T) {
	w := newWorld(t)
	w.project = "x/project"
	w.write("x/project/helper", "1")
	w.write("x/data/d", "1")
	set := w.begin(driver.Scope{}).do(driver.OpRead, "x/project/helper", "x/data/d").set()
	w.project = "y/project"
	w.write("y/project/helper", "1")
	w.want(set)
	w.write("y/data/d", "1")
	w.want(set)
	w.write("y/data/d", "2")
	w.want(set, "y/data/d differs from x/data/d")
}
