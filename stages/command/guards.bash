# What guards.go's insertions call. It must work in bash 3.2, which macOS has.

unset __xp_library
export -n __xp_failures
__xp_guard=__xp_begin
__xp_status=__xp_restore_status
__xp_flags=$-

# __xp_begin STATUS PLACE CONTEXT is the first command of a subshell whose failure bash might hide.
__xp_begin() {
	__xp_earlier=$1
	__xp_place=$2
	__xp_counts=

	# bash turns -e off inside $(...), so there the flags are those that the script last set.
	if [[ $2 == pipeline ]]; then __xp_flags=$-; fi
	if [[ $__xp_flags == *e* ]]; then
		if [[ $3 == chained ]]; then __xp_counts=yes; fi
		if [[ $3 == plain ]]; then __xp_count_unless_tested; fi
		set -e
	fi

	if [[ $2 != assignment ]]; then
		trap '{ exit 0; } 2>/dev/null' PIPE
		trap '{ __xp_end $?; } 2>/dev/null' EXIT
	fi
}

# A function may be called as a condition, which shows only in that a failure does not raise ERR.
__xp_count_unless_tested() {
	set +e
	trap '__xp_counts=yes' ERR
	false
	trap - ERR
}

__xp_restore_status() { return "$__xp_earlier"; }

# __xp_end STATUS is the last command of that subshell.
__xp_end() {
	# 141 is SIGPIPE: the reader had enough, as head does.
	if [[ $1 == 0 || $1 == 141 ]]; then exit 0; fi

	# 143 is SIGTERM, with which a script stops a pipeline that it began in the background.
	if [[ $1 == 143 && $__xp_place == pipeline ]]; then exit "$1"; fi

	# Once the script has ended, whatever is left is being stopped.
	if [[ $__xp_counts && -o pipefail ]] && kill -0 $$; then
		echo "$__xp_place $1" >>"$__xp_failures" || :

		# The command that waits for this text must not start. The rest of a pipeline may finish writing the log.
		if [[ $__xp_place != pipeline ]]; then kill $$; fi
	fi
	exit "$1"
}
