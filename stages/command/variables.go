package command

import (
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/xp/xp/stages"
)

const (
	nameRule = "use letters, digits and _, and do not begin with a digit"
	// maxVariable is Linux's limit on NAME=value.
	maxVariable = 128 << 10
)

// bashOwned are set by bash, so a value given to one would not arrive, or would not stay.
var bashOwned = strings.Fields(`BASH BASHOPTS BASHPID EPOCHREALTIME EPOCHSECONDS HISTCMD IFS LINENO OLDPWD OPTERR OPTIND
	PPID PS1 PS2 PWD RANDOM SECONDS SHELLOPTS SHLVL SRANDOM _`)

// bashDefaults are set by bash unless they are given.
var bashDefaults = strings.Fields(`DIRSTACK EUID FUNCNAME GROUPS HOSTNAME HOSTTYPE MACHTYPE MAPFILE OPTARG OSTYPE
	PIPESTATUS REPLY SHELL UID`)

// variable is one name that the spec gives to the command.
type variable struct {
	name    string
	setting string // where it is given
	value   string // as the spec has it; empty if it is not known before the run
}

func (v variable) source() string {
	if v.setting == "run" {
		return "a parameter"
	}
	return "an entry of " + v.setting
}

func (in commandIn) declaredVariables() []variable {
	var declared []variable
	for name, value := range in.Run.Params {
		declared = append(declared, variable{name, "run", value})
	}
	for name := range in.Inputs {
		declared = append(declared, variable{name, "inputs", ""})
	}
	for name, path := range in.Reads {
		declared = append(declared, variable{name, "reads", path.Written})
	}
	for name, value := range in.Env {
		declared = append(declared, variable{name, "env", value})
	}
	for _, name := range in.Inherit {
		declared = append(declared, variable{name, "inherit", ""})
	}
	for _, name := range in.Secrets {
		declared = append(declared, variable{name, "secrets", ""})
	}
	slices.SortStableFunc(declared, func(a, b variable) int { return strings.Compare(a.name, b.name) })
	return declared
}

func (in commandIn) checkVariables() error {
	declared := in.declaredVariables()
	for i, v := range declared {
		if err := v.check(); err != nil {
			return err
		}
		for _, earlier := range declared[:i] {
			if sameName(earlier.name, v.name) && !passesOn(earlier, v) {
				const message = "$%s would be both %s and %s; rename one of them"
				return stages.BadSetting(v.setting, message, v.name, earlier.source(), v.source())
			}
		}
	}
	return nil
}

func (v variable) check() error {
	refuse := func(format string, args ...any) error { return stages.BadSetting(v.setting, format, args...) }
	switch {
	case !syntax.ValidName(v.name):
		return refuse("%q cannot be a variable's name: %s", v.name, nameRule)
	case sameName(v.name, "PATH"):
		return refuse("%s cannot be called PATH, which the command inherits to find its programs; "+
			"rename it, or set PATH where you start xp", v.source())
	case slices.Contains(bashOwned, v.name):
		return refuse("%s cannot be called %s, which the shell sets itself; rename it", v.source(), v.name)
	case v.name == checkpointVariable:
		return refuse("%s cannot be called %s, which xp sets itself; rename it", v.source(), v.name)
	case strings.ContainsRune(v.value, 0):
		return refuse("$%s holds a NUL character, which no environment variable can", v.name)
	case len(v.name)+len("=")+len(v.value) >= maxVariable && runtime.GOOS == "linux":
		size := stages.FormatBytes(float64(len(v.value)))
		return refuse("$%s would hold %s, and Linux allows a variable 128 KiB; "+
			"put the value in a file, and list that under files", v.name, size)
	}
	return nil
}

// sameName reports whether two names are one variable, as A and a are on Windows.
func sameName(a, b string) bool {
	return a == b || runtime.GOOS == "windows" && strings.EqualFold(a, b)
}

// passesOn reports whether an entry only hands a parameter over under its own name, as `corpus: ${corpus}` does.
func passesOn(parameter, entry variable) bool {
	mayPass := entry.setting == "reads" || entry.setting == "env"
	return parameter.setting == "run" && mayPass && parameter.value == entry.value
}
