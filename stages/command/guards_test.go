package command

import (
	"strings"
	"testing"
)

func TestAHiddenFailureFailsTheCommand(t *testing.T) {
	for _, text := range []string{
		`fail | cat`,
		`echo | fail | cat`,
		`fail |& cat`,
		`{ fail; echo; } | cat`,
		`for i in 1 2; do fail; echo; done | cat`,
		`fail | cat && echo`,
		`fail | cat & wait`,
		`echo "$(fail)"`,
		"echo \"`fail`\"",
		`echo "$(fail; echo)"`,
		`echo "$(echo "$(fail)")"`,
		`echo "$(fail && echo)"`,
		`echo "$(test 1 && fail)"`,
		`echo "$(fail)" && echo`,
		`f() { local x=$(fail); }; f`,
		`export x=$(fail)`,
		`x=$(fail; echo)`,
		`x=$(fail)$(echo)`,
		`x=$(fail) true`,
		`for x in $(fail); do :; done`,
		"cat <<END\n$(fail)\nEND",
		`cat <(fail)`,
		`echo > >(fail)`,
		`echo > >(sleep 0.1; fail; echo)`,
		`echo > >(sleep 0.1; fail | cat)`,
		`echo > >(exec sh -c 'exit 7') || true`,
		`fail & wait`,
		`fail & true & wait`,
		`(fail & wait)`,
		`fail & while kill -0 $! 2>/dev/null; do sleep 0.01; done`,
		`fail > part && echo`,
		`for i in 1; do true && fail > part && echo; done`,
		`false || echo "$(fail)"`,
		`if true; then echo "$(fail)"; fi`,
		`set +e; set -eux; echo "$(fail)"`,
		`trap '' TERM; echo "$(fail)"`,
	} {
		wantError(t, writing("fail() { sh -c 'exit 7'; }\n"+text+"\n: > out.txt"), "exit status 7")
	}
	wantError(t, writing(`echo "$(< missing)" > out.txt`), "exit status 1")
	wantError(t, writing(`echo a | grep b | cat > out.txt`), "set +o pipefail")
}

func TestACommandDoesNotStartWithoutItsArgument(t *testing.T) {
	_, w, err := execute(t, t.Context(), writing(`sh -c 'echo started' "$(false)"`))
	if err == nil || strings.Contains(logOf(w), "started") {
		t.Errorf("got the error %v and the log %q", err, logOf(w))
	}
}

func TestGuardsChangeNothingElse(t *testing.T) {
	for text, want := range map[string]string{
		`seq 1000000 | head -1`:                                      "1",
		`set -euo pipefail; yes | cat | head -1`:                     "y",
		`while :; do echo y; done | head -1`:                         "y",
		`if yes | grep -q y; then echo found; fi`:                    "found",
		`x=$(yes | head -1); echo "$x$(yes | head -1)"`:              "yy",
		`head -1 <(yes)`:                                             "y",
		`false | cat || echo handled`:                                "handled",
		`! false | cat; echo negated`:                                "negated",
		`x=$(false) || x=default; echo $x`:                           "default",
		`x=$(false) && echo set; echo on`:                            "on",
		`echo "a$(false || true)"`:                                   "a",
		`if [ "$(false)" = "" ]; then echo empty; fi`:                "empty",
		`[ "$(false)" = "" ] && echo empty`:                          "empty",
		`echo "a$([ 1 = 1 ] && [ 1 = 2 ] && echo b)"`:                "a",
		`f() { echo "a$(false)"; false | cat; }; f || echo b`:        "a\nb",
		`set +o pipefail; false | cat; echo "a$(false)"`:             "a",
		`set +e; false | cat; echo "$?$(false)$?"`:                   "11",
		`set +e; (exit 3); echo $? | cat`:                            "3",
		`set +e; (exit 3) | cat; echo ${PIPESTATUS[0]} | cat`:        "3",
		`echo a > f; x=$(< f); echo "$x$(< f)"`:                      "aa",
		`f() { echo "$(echo a | cat)"; }; export -f f; bash -ec f`:   "a",
		"cat <<END | cat\n$(echo a # note\n)\nEND":                   "a",
		"echo `echo \\`echo a | cat\\` \\\\$x | cat`":                "a $x",
		"echo a \\\n | cat":                                          "a",
		"n=$LINENO; echo a | cat\necho $((LINENO - n))":              "a\n1",
		`time echo a | cat; ((1)) | cat; (echo b) | cat; echo $# $0`: "a\nb\n0 run",
		`(sleep 20 | cat) > log & echo left`:                         "left",
		`sleep 20 & kill $!; wait; echo killed`:                      "killed",
		`sleep 20 & kill -9 %1; wait; echo killed`:                   "killed",
		`false & wait $! || echo handled; wait`:                      "handled",
		`false & wait -n || echo handled; wait`:                      "handled",
		`false & wait || echo handled`:                               "handled",
		`set +o pipefail; false & wait; echo on`:                     "on",
		`sleep 0.1 & (wait); wait; echo on`:                          "on",
		`case a in a) echo a & ;; esac; wait`:                        "a",
		"cat <<END &\na\nEND\nwait # note":                           "a",
		`grep -q a /dev/null && echo found; echo on`:                 "on",
		`[ a = b ] && echo a > f && echo b; echo on`:                 "on",
		`! true > f && echo a; echo on`:                              "on",
		`echo a | cat > f && cat f | cat && echo b; echo c`:          "a\nb\nc",
	} {
		t.Run(text, func(t *testing.T) { wantText(t, writing("exec > out.txt; "+text), want) })
	}
}

func TestGuardsDoNotShowInATrace(t *testing.T) {
	_, w, err := execute(t, t.Context(), writing(`set -ex; echo "$(echo a)" | cat > >(cat > out.txt) & wait
		true && true; :`))
	if log := logOf(w); err != nil || strings.Contains(log, "xp_") {
		t.Errorf("got the error %v and the log %q", err, log)
	}
}
