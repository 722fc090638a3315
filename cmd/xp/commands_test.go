package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// scriptCommands adds to what scripts can say.
var scriptCommands = map[string]func(ts *testscript.TestScript, negated bool, arguments []string){
	"await":   await,
	"exits":   exits,
	"json":    jsonFields,
	"replace": replace,
}

// await CONDITION waits until a shell command succeeds.
func await(ts *testscript.TestScript, _ bool, arguments []string) {
	deadline := time.Now().Add(2 * time.Minute)
	for ts.Exec("sh", "-c", arguments[0]) != nil {
		if time.Now().After(deadline) {
			ts.Fatalf("this never held: %s", arguments[0])
		}
		time.Sleep(100 * time.Millisecond)
	}
}

// exits STATUS PROGRAM ARGUMENT... runs a program that must end with that status.
func exits(ts *testscript.TestScript, _ bool, arguments []string) {
	status := 0
	if err := ts.Exec(arguments[1], arguments[2:]...); err != nil {
		exit, ok := errors.AsType[*exec.ExitError](err)
		if !ok {
			ts.Fatalf("%v", err)
		}
		status = exit.ExitCode()
	}
	if strconv.Itoa(status) != arguments[0] {
		ts.Fatalf("the exit status is %d, not %s", status, arguments[0])
	}
}

// json FIELD=VALUE... checks the object on standard output. A field may be a path, such as specs.0.ran.
func jsonFields(ts *testscript.TestScript, _ bool, arguments []string) {
	var object any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &object))
	for _, argument := range arguments {
		path, want, _ := strings.Cut(argument, "=")
		value := object
		for key := range strings.SplitSeq(path, ".") {
			if i, err := strconv.Atoi(key); err == nil {
				value = value.([]any)[i]
			} else {
				value = value.(map[string]any)[key]
			}
		}
		if got := fmt.Sprint(value); got != want {
			ts.Fatalf("%s is %s, not %s", path, got, want)
		}
	}
}

// replace FILE OLD NEW edits a file in place, and puts its modification time back. OLD and NEW may hold \n and \r.
func replace(ts *testscript.TestScript, _ bool, arguments []string) {
	unescape := strings.NewReplacer(`\n`, "\n", `\r`, "\r").Replace
	path, text, old := ts.MkAbs(arguments[0]), ts.ReadFile(arguments[0]), unescape(arguments[1])
	if !strings.Contains(text, old) {
		ts.Fatalf("%s does not hold %q", arguments[0], old)
	}
	info, err := os.Stat(path)
	ts.Check(err)
	ts.Check(os.WriteFile(path, []byte(strings.ReplaceAll(text, old, unescape(arguments[2]))), 0o666))
	ts.Check(os.Chtimes(path, info.ModTime(), info.ModTime()))
}
