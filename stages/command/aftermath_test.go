package command

import (
	"runtime"
	"strings"
	"testing"
)

func TestWritersAreWaitedFor(t *testing.T) {
	for text, want := range map[string]string{
		`seq 1000 > >(sleep 0.2; awk '{s += $1} END {print s}' > out.txt)`:                  "500500",
		`echo a | tee >(sleep 0.2; cat > out.txt) >(cat) | wc -l`:                           "a",
		`exec > >(sort > out.txt) 2>&1; echo b; echo a; exit`:                               "a\nb",
		`exec > >(sort > out.txt); sleep 600 & echo a`:                                      "a",
		`exec > >(sort > out.txt); sh -c "trap '' TERM; sleep 600 &"; echo a`:               "a",
		`echo a > >(cat > >(sleep 0.2; cat > out.txt))`:                                     "a",
		`trap : EXIT; exec echo a 1> >(sleep 0.2; cat > out.txt)`:                           "a",
		`{ echo a; exec sleep 600; } > out.txt & until [ -s out.txt ]; do :; done; kill $!`: "a",
		`sleep 600 > log & echo a > out.txt`:                                                "a",
	} {
		t.Run(text, func(t *testing.T) {
			t.Parallel()
			wantText(t, writing(text), want)
		})
	}
}

func TestAWriterIsStoppedAtTheTimeout(t *testing.T) {
	in := writing(`echo > >(sleep 600 > out.txt)`)
	in.Timeout = "0.3s"
	wantError(t, in, "timeout")
}

func TestAnUnfinishedOutputFailsTheCommand(t *testing.T) {
	texts := []string{
		`{ echo a; sleep 600; } > out.txt &`,
		`echo a > out.txt; (sleep 600; echo b >> out.txt) & echo done`,
		`(sleep 600 > ./out.txt &); exit 0`,
		`mkdir out.txt; for i in 1 2; do sleep 600 > "out.txt/$i" & done`,
		`mkdir out.txt; sh -c 'sleep 600; : > out.txt/a' &`,
	}
	if runtime.GOOS == "linux" {
		texts = append(texts, `sh -c 'exec > out.txt; sleep 600 &'`)
	}
	for _, text := range texts {
		t.Run(text, func(t *testing.T) {
			t.Parallel()
			wantError(t, writing(text), "still writing the output out")
		})
	}
}

func TestAFailureBeforeAndIsNotPassedOverInSilence(t *testing.T) {
	wantError(t, writing("sh -c 'kill -9 $$' && echo\n: > out.txt"), "exit status 137 before a &&")
	_, w, err := execute(t, t.Context(), writing(": > out.txt\nfalse && echo\n:"))
	if notes := strings.Join(w.Notes(), "\n"); err != nil || !strings.Contains(notes, "at line 2 of run") {
		t.Errorf("got the error %v and the notes %q", err, notes)
	}
}
