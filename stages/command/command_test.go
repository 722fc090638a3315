package command

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/xp/xp/stages"
)

func TestValuesArriveWholeAndAreNeverExecuted(t *testing.T) {
	const value = "$(touch x); 'a b' \"c\" `touch y` \\ *\n-n é"
	in := writing(`printf '%s|' "$p" "$e" "$i" "$n" * > out.txt`, "p", value)
	in.Env = map[string]string{"e": value}
	in.Inputs = map[string]stages.Value{"i": stages.Text(value), "n": stages.Float(0.25)}
	wantText(t, in, strings.Repeat(value+"|", 3)+"0.25|*|")
}

func TestTheFolderHoldsExactlyTheFiles(t *testing.T) {
	project := t.TempDir()
	put(t, project, "lib/deep/a.txt", "a")
	put(t, project, "lib/unlisted.txt", "b")
	in := writing(`echo noise; found=$(find . -type f | sort); ./tool.sh $found > out.txt`)
	in.Inputs = map[string]stages.Value{"table": stages.NewTable([]string{"a"}, nil)}
	in.Files = []stages.Path{
		put(t, project, "tool.sh", "#!/bin/sh\necho \"$@\"\n"),
		{Name: "lib", Location: filepath.Join(project, "lib"), Folder: true, Files: []string{"deep/a.txt"}},
		put(t, project, "lib/deep/a.txt", "a"),
	}
	wantText(t, in, "./lib/deep/a.txt ./tool.sh")

	in.Files = append(in.Files, put(t, t.TempDir(), "tool.sh", ""))
	wantError(t, in, "would both be tool.sh")
}

func TestOnlyListedVariablesAreInherited(t *testing.T) {
	for _, name := range []string{"PYTHONPATH", "VIRTUAL_ENV", "SITE"} {
		t.Setenv(name, "on")
	}
	t.Setenv("TOKEN", "12345")
	in := writing(`echo "${PYTHONPATH-unset} $VIRTUAL_ENV $SITE ${#TOKEN}" > out.txt`)
	in.Inherit, in.Secrets = []string{"SITE"}, []string{"TOKEN"}
	wantText(t, in, "unset on on 5")
}

func TestTheCommandSeesOnlyTheGPUsThatItWon(t *testing.T) {
	needsUnix(t)
	t.Setenv("CUDA_VISIBLE_DEVICES", "4,5,6")
	w := newWork(t)
	w.Provisions().GPUs = []string{"4", "6"}
	out, err := run(t.Context(), w, writing(`echo $CUDA_VISIBLE_DEVICES > out.txt`))
	if err != nil || viewOf(t, out.Outputs["out"]) != "4,6" {
		t.Errorf("got %v, %v", out, err)
	}
}

func TestInputsArriveAsFiles(t *testing.T) {
	images := stages.NewImages(stages.Shape{Count: 1, Height: 1, Width: 3, Levels: 256}, []uint8("xyz"))
	in := writing(`cd /; { cat "$table"; tail -c 3 "$X"; cat "${X%.npy}.csv" "$x/b.png" "$corpus"; ls "$none"; } > "$OLDPWD/out.txt"`)
	in.Reads = map[string]stages.Path{"corpus": put(t, t.TempDir(), "corpus", "words")}
	in.Inputs = map[string]stages.Value{
		"table": stages.NewTable([]string{"text"}, [][]any{{"=1+1"}}),
		"X":     images.WithLabels(stages.Labels{Codes: []int32{7}}, nil),
		"x":     stages.NewFigure(stages.Picture{Name: "a", PNG: []byte("A")}, stages.Picture{Name: "b", PNG: []byte("B")}),
		"none":  &stages.File{Folder: true},
	}
	wantText(t, in, "text\n=1+1\nxyzindex,label\n0,7\nBwords")
}

func TestFailuresNameTheirCause(t *testing.T) {
	for text, want := range map[string]string{
		"false\n: > out.txt":               "exit status 1",
		"kill -9 $$":                       "signal 9",
		"true":                             "did not write out.txt, its output out; its folder is empty",
		": > out.text":                     `did you mean "out.text"?`,
		"sh helper.sh > out.txt":           "uses helper.sh, which is not in its folder; list it under files",
		"sh helper.sh | sort > out.txt":    "uses helper.sh",
		"./helper | sort > out.txt":        "uses ./helper",
		"sort < data.csv > out.txt":        "uses data.csv",
		"no-such-program | sort > out.txt": "starts no-such-program, which is not on PATH",
		`sh -c 'cat "$0"' other > out.txt`: "list what it needs under files or reads",
		"echo 'open > out.txt":             "run is not valid shell",
		"# nothing":                        "run is empty",
		"mkfifo out.txt":                   "neither a file nor a folder",
	} {
		wantError(t, writing(text), want)
	}
	wantError(t, writing(`echo "$p"`, "p", strings.Repeat("x", 4<<20)), "under files")
	wantText(t, writing(`cat optional.txt || true; no-such-program || true; echo fine > out.txt`), "fine")
}

func TestBadSettingsAreRefusedBeforeAnyWork(t *testing.T) {
	path := stages.Path{Written: "data", Location: "/data"}
	for want, in := range map[string]commandIn{
		`"a-b" cannot be a variable's name`:          {Env: map[string]string{"a-b": "1"}},
		`"1st" cannot be a variable's name`:          {Inputs: map[string]stages.Value{"1st": stages.Int(1)}},
		"an entry of env cannot be called PATH":      {Env: map[string]string{"PATH": "/bin"}},
		"an entry of reads cannot be called PWD":     {Reads: map[string]stages.Path{"PWD": path}},
		"both a parameter and an entry of inputs":    {Inputs: map[string]stages.Value{"p": stages.Int(1)}},
		"both a parameter and an entry of env":       {Env: map[string]string{"p": "other"}},
		"both an entry of reads and an entry of env": {Reads: map[string]stages.Path{"a": path}, Env: map[string]string{"a": "data"}},
		"holds a NUL": {Env: map[string]string{"a": "\x00"}},
		`inside the command's folder, such as out/a.c`: {Outputs: map[string]string{"a": "b/../../a"}},
		`not "/tmp/a"`:                      {Outputs: map[string]string{"a": "/tmp/a"}},
		`"../a" cannot be an output's name`: {Outputs: map[string]string{"../a": "a"}},
		`not "soon"`:                        {Timeout: "soon"},
		`not "0"`:                           {Timeout: "0"},
	} {
		in.Run = script(`echo "$p"`, "p", "data")
		wantError(t, in, want)
	}
}

func TestAParameterMayBeHandedOnUnderItsOwnName(t *testing.T) {
	in := writing(`cat "$corpus" > out.txt`, "corpus", "words.txt")
	in.Reads = map[string]stages.Path{"corpus": put(t, t.TempDir(), "words.txt", "words")}
	wantText(t, in, "words")
}

func TestLikelyMistakesAreNoted(t *testing.T) {
	for text, want := range map[string]string{
		`echo "$rat"`: "run names $rat, which is empty",
		`a=1; for b in 1; do echo 1 | { read c; echo $a $b $c ${d:-0} $? $HOME '$e' "$rate" $((a+1)); }; done`: "",
	} {
		_, w, err := execute(t, t.Context(), commandIn{Run: script(text, "rate", "1")})
		notes := w.Notes()
		if err != nil || len(notes) != min(1, len(want)) || slices.ContainsFunc(notes, func(note string) bool { return !strings.HasPrefix(note, want) }) {
			t.Errorf("%s: got the notes %q and the error %v, want %q", text, notes, err, want)
		}
	}
}
