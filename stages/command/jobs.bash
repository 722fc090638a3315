
# What a script with background jobs gets after guards.bash. bash itself drops the status of a job unless the script
# asks for it by number.

__xp_job=__xp_add_job
__xp_jobs=' ' # those that the script has neither waited for nor killed

# __xp_add_job PID INDEX follows each &.
__xp_add_job() {
	__xp_jobs="$__xp_jobs$1 "
	__xp_tell started "$1" "$2"
}

__xp_forget() {
	if [[ $__xp_jobs == *" $1 "* ]]; then
		__xp_jobs=${__xp_jobs/ $1 / }
		__xp_tell over "$1"
	fi
}

# __xp_collect all|ended waits for those jobs, and returns the status of the first that failed.
__xp_collect() {
	local IFS=' ' pid status first=0
	for pid in $__xp_jobs; do
		if [[ $1 == ended ]] && builtin kill -0 "$pid"; then continue; fi
		status=0
		builtin wait "$pid" 2>"$__xp_events.$pid" || status=$?

		# bash complains of a job that is another shell's.
		if [[ $status == 127 && -s $__xp_events.$pid ]]; then continue; fi

		# A trap has cut the wait short.
		if ((status > 128)) && builtin kill -0 "$pid"; then return "$status"; fi

		__xp_forget "$pid"
		if [[ $first == 0 && $status != 141 && $status != 143 && -o pipefail ]]; then first=$status; fi
	done
	return "$first"
}

# Descriptor 9 keeps the script's standard error, while set -x is kept from showing these lines.
wait() {
	local word status=0
	if [[ $# == 0 ]]; then
		__xp_collect all || return
		builtin wait 2>&9 || return
		return 0
	fi
	builtin wait "$@" 2>&9 || status=$?
	for word; do
		if [[ $word == [-%]* && $status != 0 ]]; then __xp_collect ended || :; fi
		if ! builtin kill -0 "$word"; then __xp_forget "$word"; fi
	done
	return "$status"
} 9>&2 2>/dev/null

kill() {
	local word pid IFS=' '
	if [[ ${1-} != -[0l] ]]; then
		for word; do
			__xp_forget "$word"
			if [[ $word == %* ]]; then
				for pid in $__xp_jobs; do __xp_forget "$pid"; done
			fi
		done
	fi
	builtin kill "$@" 2>&9 || return
} 9>&2 2>/dev/null

# __xp_finish STATUS is the script's last command.
__xp_finish() {
	if [[ $1 == 0 && $- == *e* ]]; then __xp_collect ended || __xp_tell job $?; fi
	return "$1"
}
