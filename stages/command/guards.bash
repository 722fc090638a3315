# What guards.go's insertions call. It must work in bash 3.2, which macOS has.

unset __xp_library
export -n __xp_events
__xp_guard=__xp_begin
__xp_status=__xp_restore_status
__xp_expect=__xp_expect_writer
__xp_skipped=__xp_note_skipped
__xp_flags=$-
__xp_writing=

# __xp_tell WORD NUMBER... adds a line to the file that events.go reads.
__xp_tell() { echo "$*" >>"$__xp_events" || :; }

# xp must know of a >(...) before it is forked, since the script may end before it has begun.
__xp_expect_writer() { __xp_tell expected; }

# __xp_begin STATUS PLACE CONTEXT is the first command of a subshell whose failure bash might hide.
__xp_begin() {
	__xp_earlier=$1
	__xp_place=$2
	__xp_counts=

	if [[ $2 == writer ]]; then
		__xp_writing=${BASHPID:-$(exec sh -c 'echo $PPID')}
		__xp_tell began "$__xp_writing"
		trap 'exit 143' TERM # or the EXIT trap would see the status of the last command that finished
	fi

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
	__xp_judge "$1"
	if [[ $__xp_place == writer ]]; then __xp_tell ended "$__xp_writing"; fi

	# 141 is SIGPIPE: the reader had enough, as head does.
	if [[ $1 == 141 ]]; then exit 0; fi
	exit "$1"
}

__xp_judge() {
	if [[ $1 == 0 || $1 == 141 || ! $__xp_counts || ! -o pipefail ]]; then return 0; fi

	# 143 is SIGTERM, with which a script stops a pipeline that it began in the background.
	if [[ $1 == 143 && $__xp_place == pipeline ]]; then return 0; fi

	# Once the script has ended, all that is left but the writers is being stopped.
	if [[ $__xp_writing ]]; then
		__xp_tell "$__xp_place" "$1"
	elif builtin kill -0 $$; then
		__xp_tell "$__xp_place" "$1"

		# The command that waits for this text must not start. The rest of a pipeline may finish writing the log.
		if [[ $__xp_place != pipeline ]]; then builtin kill $$; fi
	fi
}

# __xp_note_skipped STATUS LINE ROLE follows a failure before &&. A program that a signal ended has answered no test.
__xp_note_skipped() {
	if [[ $- != *e* || ! -o pipefail ]]; then return "$1"; fi
	if [[ $3 == step ]] || (($1 > 128 && $1 < 160 && $1 != 141)); then
		__xp_tell chain "$1"
		exit "$1"
	fi
	__xp_tell skipped "$2"
	return "$1"
}
