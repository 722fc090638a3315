#!/bin/sh
# Stands in for each of Slurm's commands, by the name that it is called with. Jobs are queued, and never run.
# In $WORK/slurm it logs its calls. A folder there, such as squeue-fails-once, makes the controller time out.
cd "$WORK/slurm" || exit
command=${0##*/}
cluster=$SLURM_CLUSTERS
echo "$command $*" >>calls

time_out() {
	echo "$command: error: Socket timed out on send/recv operation" >&2
	exit 1
}

if [ -d "$command-fails" ] || rmdir "$command-fails-once" 2>/dev/null; then
	time_out
fi
for argument; do
	case $argument in
	--array=0-*) last=${argument#--array=0-} ;;
	--job-name=* | --name=*) name=${argument#*=} ;;
	esac
done

case $command in
scontrol) echo 'MaxArraySize = 1001' ;;
squeue) sed -n "s/^$name //p" "queue$cluster" 2>/dev/null || true ;;
scancel) : >"queue$cluster" ;;
sbatch)
	cluster=${SBATCH_CLUSTERS:-$cluster}
	job=$(grep -c ^sbatch calls)
	for task in $(seq 0 "${last%\%*}"); do
		echo "$name ${job}_$task|PENDING|Priority" >>"queue$cluster"
	done
	if rmdir sbatch-loses-answer-once 2>/dev/null; then
		time_out
	fi
	echo "$job${cluster:+;$cluster}"
	;;
esac
