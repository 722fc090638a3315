package plan

import (
	"os"
	"path"
	"runtime"
	"strings"
	"testing"
)

// listed returns what a list of `keep` paths stands for, with a slash after each empty folder.
func listed(t *testing.T, setting, paths string) string {
	t.Helper()
	write(t, "a.yaml", "stages: {a: {use: make, "+setting+": "+paths+"}}")
	p, err := load("a.yaml")
	if err != nil {
		return err.Error()
	}
	var names []string
	for _, use := range p.Paths() {
		if !use.Folder {
			names = append(names, use.Name)
		}
		for _, file := range use.Files {
			names = append(names, path.Join(use.Name, file))
		}
		for _, folder := range use.Folders {
			names = append(names, path.Join(use.Name, folder)+"/")
		}
	}
	return strings.Join(names, " ")
}

func TestListings(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range strings.Fields(`a.py run.log .env .DS_Store .a.py.swp a.py~ .ipynb_checkpoints/n.ipynb
		lib/b.py lib/.env lib/test/c.py out/.DS_Store`) {
		write(t, "src/"+name, "")
	}
	for paths, want := range map[string]string{
		"src":                          "src/a.py src/lib/b.py src/lib/test/c.py src/run.log src/out/",
		"'src/**'":                     "src/a.py src/lib/b.py src/lib/test/c.py src/run.log src/out/",
		"'src/**/*.py'":                "src/a.py src/lib/b.py src/lib/test/c.py",
		"'src/l*'":                     "src/lib/b.py src/lib/test/c.py",
		"'src/*/b.py'":                 "src/lib/b.py",
		"src/.env":                     "src/.env",
		"'src/**/.env'":                "src/.env src/lib/.env",
		"['!*.log', src, '!test']":     "src/a.py src/lib/b.py src/out/",
		"[src, '!src/lib/', '!out']":   "src/a.py src/run.log",
		"['src/**/*.py', '!src/*.py']": "src/lib/b.py src/lib/test/c.py",
		"[src/run.log, '!*.log']":      "src/run.log",
	} {
		if got := listed(t, "scripts", paths); got != want {
			t.Errorf("%s lists %s; want %s", paths, got, want)
		}
	}
	if got, want := listed(t, "files", "src/lib"), "src/lib/.env src/lib/b.py src/lib/test/c.py"; got != want {
		t.Errorf("data lists %s; want %s", got, want)
	}
	if got := listed(t, "scripts", "'src/[a'"); !strings.Contains(got, "not a valid glob") {
		t.Errorf("a bad glob gives %s", got)
	}
}

func TestListingFollowsLinksButNotInCircles(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "top/src/lib/a.py", "")
	write(t, "shared/b.py", "")
	links := map[string]string{"lib/up": "..", "shared": "../../shared", "top": "..", "gone": "nowhere"}
	for link, target := range links {
		if err := os.Symlink(target, "top/src/"+link); err != nil {
			t.Skip("there are no links here:", err)
		}
	}
	if got, want := listed(t, "scripts", "'top/src/**/*.py'"), "top/src/lib/a.py top/src/shared/b.py"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestOnlyDataMayHaveNamesThatAreNotUTF8(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("other systems refuse such names themselves")
	}
	t.Chdir(t.TempDir())
	write(t, "lib/caf\xe9/a.txt", "")
	if got := listed(t, "scripts", "lib"); !strings.Contains(got, "is not UTF-8") {
		t.Errorf("got %q", got)
	}
	if got := listed(t, "files", "'lib/**/*.txt'"); got != "lib/caf\xe9/a.txt" {
		t.Errorf("got %q", got)
	}
}
