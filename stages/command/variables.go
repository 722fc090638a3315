package command

import (
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/xp/xp/stages"
)

// keyedVariables are inherited, and choose which libraries a program loads, so they are in the key.
var keyedVariables = []string{"VIRTUAL_ENV", "CONDA_PREFIX", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"}

// plainVariables are inherited, and say where things are on this machine, not what is computed.
var plainVariables = []string{
	"PATH", "HOME", "USER", "LOGNAME", "TMPDIR", "XDG_CACHE_HOME",
	"CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER", "ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES",
	"SLURM_CONF", "SLURM_JOB_ID", "SLURM_CPUS_PER_TASK",
	"http_proxy", "https_proxy", "no_proxy", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR",
	"SYSTEMROOT", "COMSPEC", "PATHEXT", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TEMP", "TMP",
}

// shellVariables are set by the shell as it starts, so a value given to one would not arrive.
var shellVariables = []string{"IFS", "OPTIND", "PPID", "PWD", "_"}

// variables returns the environment of run or of one of versions, all but the inputs.
func (in commandIn) variables(script stages.Script) map[string]string {
	variables := map[string]string{}
	for _, names := range [][]string{plainVariables, keyedVariables, in.Inherit, in.Secrets} {
		for _, name := range names {
			if value, set := os.LookupEnv(name); set {
				variables[name] = value
			}
		}
	}
	maps.Copy(variables, script.Params)
	maps.Copy(variables, in.Env)
	for name, path := range in.Reads {
		variables[name] = path.Location
	}
	return variables
}

// knownVariables returns those of run's variables whose values may appear in the key.
// The place of what it reads may not, or moving the spec's folder would run the command again.
func (in commandIn) knownVariables() map[string]string {
	variables := in.variables(in.Run)
	for name := range in.Reads {
		delete(variables, name)
	}
	for _, name := range in.Secrets {
		delete(variables, name)
	}
	return variables
}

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
	seen := map[string]variable{}
	for _, v := range in.declaredVariables() {
		name := v.name
		if runtime.GOOS == "windows" { // where A and a are one variable
			name = strings.ToUpper(name)
		}
		earlier, taken := seen[name]
		switch {
		case !syntax.ValidName(name):
			return stages.BadSetting(v.setting, "%q cannot be a variable's name: use letters, digits and _, and do not begin with a digit", v.name)
		case name == "PATH":
			return stages.BadSetting(v.setting, "%s cannot be called PATH, which the command inherits to find its programs; rename it, or set PATH where you start xp", v.source())
		case slices.Contains(shellVariables, name):
			return stages.BadSetting(v.setting, "%s cannot be called %s, which the shell sets itself; rename it", v.source(), name)
		case strings.ContainsRune(v.value, 0):
			return stages.BadSetting(v.setting, "$%s holds a NUL character, which no environment variable can", v.name)
		case taken && !passesOn(earlier, v):
			return stages.BadSetting(v.setting, "$%s would be both %s and %s; rename one of them", v.name, earlier.source(), v.source())
		}
		seen[name] = v
	}
	return nil
}

// passesOn reports whether an entry only hands a parameter over under its own name, as `corpus: ${corpus}` does.
func passesOn(parameter, entry variable) bool {
	return parameter.setting == "run" && (entry.setting == "reads" || entry.setting == "env") && parameter.value == entry.value
}
