package command

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/xp/xp/stages"
)

func firstOnPath(t *testing.T, folder string) {
	t.Setenv("PATH", folder+string(filepath.ListSeparator)+os.Getenv("PATH"))
}

func TestEveryProgramThatRunStartsIsInTheKey(t *testing.T) {
	bin := t.TempDir()
	firstOnPath(t, bin)
	put(t, bin, "wrapper", "#!/usr/bin/env tool\n")
	put(t, bin, "loop", "#!/usr/bin/env loop\n")
	own := put(t, t.TempDir(), "own.py", "#!"+filepath.Join(bin, "tool")+" -u\n")
	for text, want := range map[string]bool{
		"tool":                              true,
		"true && tool":                      true,
		"echo a | tool > b":                 true,
		"echo \"$(tool)\"":                  true,
		"for i in 1; do\n A=1 'tool'\ndone": true,
		"timeout 5 nice -n 3 tool":          true,
		"$launch x":                         true,
		"t=tool; $t":                        true,
		"wrapper":                           true,
		"./own.py":                          true,
		"echo tool":                         false,
		"loop # tool":                       false,
		"cat <<END\ntool\nEND":              false,
	} {
		put(t, bin, "tool", "old")
		in := commandIn{Run: script(text, "launch", "tool -v"), Files: []stages.Path{own}}
		if got := changesKey(t, in, func() { put(t, bin, "tool", "new") }); got != want {
			t.Errorf("%s: a new tool changes the key: %v, want %v", text, got, want)
		}
	}
}

func TestFilesReadByAbsolutePathsAreInTheKey(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	for text, want := range map[string]bool{
		"sh DIR/a.sh":                         true,
		"DIR/a.sh":                            true,
		". 'DIR/a.sh'":                        true,
		"sh < DIR/a.sh":                       true,
		"sh ~/a.sh":                           true,
		`sh "$HOME/a.sh"`:                     true,
		"cd DIR && sh a.sh":                   true,
		"sort --key=DIR/a.sh":                 true,
		"cat DIR/*.sh":                        true,
		"d=DIR; sh $d/a.sh":                   true,
		"for f in DIR/a.sh; do sh $f; done":   true,
		"cp DIR/a.sh .":                       true,
		"echo ran >> DIR/a.sh":                false,
		"echo ran | tee -a DIR/a.sh":          false,
		"test -e DIR/a.sh || touch DIR/a.sh":  false,
		"cp out DIR/a.sh":                     false,
		"cat /proc/self/stat /dev/null a.sh ": false,
	} {
		put(t, home, "a.sh", "old")
		in := commandIn{Run: script(strings.ReplaceAll(text, "DIR", home))}
		if got := changesKey(t, in, func() { put(t, home, "a.sh", "new") }); got != want {
			t.Errorf("%s: a new a.sh changes the key: %v, want %v", text, got, want)
		}
	}
	in := commandIn{Run: script(`sh "$CONFIG"`), Env: map[string]string{"CONFIG": filepath.Join(home, "a.sh")}}
	if !changesKey(t, in, func() { put(t, home, "a.sh", "newer") }) {
		t.Error("a file that run reads through env is not in the key")
	}
}

func TestVariablesThatCanChangeAResultAreInTheKey(t *testing.T) {
	in := commandIn{Run: script(`cat "$TOKEN"`), Inherit: []string{"SITE"}, Secrets: []string{"TOKEN"}}
	for name, want := range map[string]bool{"VIRTUAL_ENV": true, "SITE": true, "TOKEN": false, "HOME": false, "CUDA_VISIBLE_DEVICES": false, "OTHER": false} {
		if got := changesKey(t, in, func() { t.Setenv(name, "/bin/sh") }); got != want {
			t.Errorf("%s changes the key: %v, want %v", name, got, want)
		}
	}
}

func TestAProgramsPlaceMattersOnlyInAVirtualenv(t *testing.T) {
	install := func(virtual bool) {
		folder := t.TempDir()
		if put(t, folder, "bin/python", "the same"); virtual {
			put(t, folder, "pyvenv.cfg", "")
		}
		firstOnPath(t, filepath.Join(folder, "bin"))
	}
	for _, virtual := range []bool{false, true} {
		install(virtual)
		if got := changesKey(t, commandIn{Run: script("python")}, func() { install(virtual) }); got != virtual {
			t.Errorf("in a virtualenv: %v; the place changes the key: %v", virtual, got)
		}
	}
}

func TestVersionsAreInTheKeyAndRunOnceARun(t *testing.T) {
	folder := t.TempDir()
	in := commandIn{
		Run:      script("true"),
		Reads:    map[string]stages.Path{"library": put(t, folder, "library", "1.0")},
		Versions: []stages.Script{script(`echo >> ` + folder + `/runs; cat "$library" >&2`)},
	}
	if !changesKey(t, in, func() { put(t, folder, "library", "1.1") }) {
		t.Error("a new version leaves the key as it was")
	}
	put(t, folder, "runs", "")
	sweep := host{}
	for seed := range 3 {
		in.Env = map[string]string{"seed": strconv.Itoa(seed)}
		if _, err := in.Identity(t.Context(), sweep); err != nil {
			t.Fatal(err)
		}
	}
	if runs, _ := os.ReadFile(filepath.Join(folder, "runs")); len(runs) != 1 {
		t.Errorf("it ran %d times", len(runs))
	}
	in.Versions = []stages.Script{script("echo broken; exit 2")}
	if _, err := in.Identity(t.Context(), sweep); err == nil || !strings.Contains(err.Error(), "exit status 2\nits log ends:\n  broken") {
		t.Errorf("got %v", err)
	}
}

func BenchmarkIdentity(b *testing.B) {
	in, sweep := writing(`echo "$i" > out.txt`, "i", "1"), host{}
	for b.Loop() {
		if _, err := in.Identity(b.Context(), sweep); err != nil {
			b.Fatal(err)
		}
	}
}
