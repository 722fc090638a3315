package command

import (
	"maps"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/xp/xp/stages"
)

const checkpointVariable = "XP_CHECKPOINT"

// keyedVariables are inherited, and are in the key, since what a program read does not show where else they
// would make it look.
var keyedVariables = []string{"LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"}

// plainVariables are inherited, and say where things are on this machine, not what is computed.
var plainVariables = []string{
	"PATH", "HOME", "USER", "LOGNAME", "XDG_CACHE_HOME", "VIRTUAL_ENV", "CONDA_PREFIX",
	"CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER", "ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES",
	// srun and mpirun learn from these what the job has. A task's index is left out: a program might seed from it.
	"SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_CLUSTER_NAME", "SLURM_JOB_ID", "SLURM_JOBID", "SLURM_MPI_TYPE",
	"SLURM_JOB_NODELIST", "SLURM_NODELIST", "SLURM_JOB_NUM_NODES", "SLURM_NNODES", "SLURM_DISTRIBUTION",
	"SLURM_NTASKS", "SLURM_NPROCS", "SLURM_NTASKS_PER_NODE", "SLURM_TASKS_PER_NODE",
	"SLURM_CPUS_PER_TASK", "SRUN_CPUS_PER_TASK", "SLURM_JOB_CPUS_PER_NODE", "SLURM_CPUS_ON_NODE",
	"SLURM_MEM_PER_NODE", "SLURM_MEM_PER_CPU", "SLURM_GPUS", "SLURM_GPUS_PER_NODE", "SLURM_GPUS_PER_TASK",
	"http_proxy", "https_proxy", "no_proxy", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR",
	"SYSTEMROOT", "COMSPEC", "PATHEXT", "USERNAME", "USERPROFILE", "APPDATA", "LOCALAPPDATA",
}

// threadVariables tell libraries how many threads to start.
var threadVariables = []string{
	"OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS",
	"NUMEXPR_NUM_THREADS", "NUMBA_NUM_THREADS", "LOKY_MAX_CPU_COUNT", "RAYON_NUM_THREADS", "POLARS_MAX_THREADS",
	"JULIA_NUM_THREADS", "R_DATATABLE_NUM_THREADS",
}

// tempVariables name the command's own folder for temporary files.
var tempVariables = []string{"TMPDIR", "TEMP", "TMP"}

// inherit copies variables from xp's own environment, unless they have a value already.
func inherit(variables map[string]string, names []string) {
	for _, name := range names {
		_, taken := variables[name]
		if value, set := os.LookupEnv(name); set && !taken {
			variables[name] = value
		}
	}
}

// baseVariables returns what every script gets. given, which the spec sets, is to be added on top.
func baseVariables(temp tempFolder, given map[string]string) map[string]string {
	variables := map[string]string{"PYTHONUNBUFFERED": "1"}
	inherit(variables, plainVariables)
	inherit(variables, keyedVariables)
	for _, name := range tempVariables {
		variables[name] = temp.name
	}
	// Only the encoding is set. Sorting, numbers and dates stay those of the C locale, which is the same everywhere.
	if given["LANG"] == "" {
		variables["LC_CTYPE"] = utf8Locale()
	}
	return variables
}

// utf8Locale returns the name of a locale that this system has.
var utf8Locale = sync.OnceValue(func() string {
	has := func(name string) bool {
		_, err := os.Stat("/usr/lib/locale/" + name)
		return err == nil
	}
	oldGlibc := has("locale-archive") && !has("C.utf8") && !has("C.UTF-8")
	if runtime.GOOS == "darwin" || oldGlibc {
		return "en_US.UTF-8"
	}
	return "C.UTF-8"
})

// addThreadVariables tells libraries of the CPUs that the stage won, or else passes on what the user has set.
func addThreadVariables(variables map[string]string, cpus int) {
	if cpus == 0 {
		inherit(variables, threadVariables)
		return
	}
	for _, name := range threadVariables {
		variables[name] = strconv.Itoa(cpus)
	}
}

// setsThreads reports whether the stage sets OMP_NUM_THREADS itself. Most libraries follow that only while their own
// variables are unset.
func (in commandIn) setsThreads(given map[string]string) bool {
	return given["OMP_NUM_THREADS"] != "" || strings.Contains(in.Run.Text, "OMP_NUM_THREADS=")
}

// givenVariables returns what the spec gives to run or to one of versions, all but the inputs.
func (in commandIn) givenVariables(script stages.Script) map[string]string {
	variables := map[string]string{}
	inherit(variables, in.Inherit)
	inherit(variables, in.Secrets)
	maps.Copy(variables, script.Params)
	maps.Copy(variables, in.Env)
	for name, path := range in.Reads {
		variables[name] = path.Location
	}
	return variables
}

// publicVariables returns those of run's variables whose values may be recorded.
// The place of what it reads may not, or moving the spec's folder would run the command again.
func (in commandIn) publicVariables() map[string]string {
	variables := in.givenVariables(in.Run)
	inherit(variables, plainVariables)
	inherit(variables, keyedVariables)
	for name := range in.Reads {
		delete(variables, name)
	}
	for _, name := range in.Secrets {
		delete(variables, name)
	}
	return variables
}

// isStandard reports whether xp or bash may set a variable without the spec's asking.
func isStandard(name string) bool {
	others := []string{checkpointVariable, "LC_CTYPE", "PYTHONUNBUFFERED"}
	lists := [][]string{others, plainVariables, keyedVariables, threadVariables, tempVariables, bashOwned, bashDefaults}
	return strings.HasPrefix(name, "BASH_") || slices.Contains(slices.Concat(lists...), name)
}
