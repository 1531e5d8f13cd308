#!/bin/sh
# One worker for the length of a Slurm job. See docs/deployment.md.
#   sbatch --array=1-10 --cpus-per-task=32 --time=2-0 worker.sbatch [options of "stargrid work"]
#SBATCH --job-name=stargrid
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=8
#SBATCH --mem-per-cpu=2G
#SBATCH --time=24:00:00
#SBATCH --signal=B:USR1@60
#SBATCH --requeue
#SBATCH --open-mode=append
set -eu

# Secrets are best kept in this file: Slurm may store a job's environment, and shows its arguments to all.
settings=${STARGRID_ENV:-${STARGRID_HOME:-$HOME/.stargrid}/env}
if [ -n "${STARGRID_ENV:-}" ] || [ -e "$settings" ]; then
  set -a
  # shellcheck source=/dev/null
  . "$(realpath "$settings")"
  set +a
fi

if [ -n "${STARGRID_SERVER:-}" ]; then
  set -- --server "$STARGRID_SERVER" "$@"
elif [ -z "${STARGRID_MONGO_URL:-}" ] || [ -z "${STARGRID_REDIS_URL:-}" ]; then
  # The worker would start servers of its own on this node, and find no work in them.
  echo "stargrid: set STARGRID_SERVER and STARGRID_WORKER_TOKEN, or both STARGRID_MONGO_URL and STARGRID_REDIS_URL, in $settings." >&2
  exit 2
fi

cpus=${SLURM_CPUS_ON_NODE:?is not set. Start this script with sbatch}
memory_mb=${SLURM_MEM_PER_NODE:-$((${SLURM_MEM_PER_CPU:-0} * cpus))}
# The rest is for the worker itself. With no limit, it goes by the machine's memory.
[ "$memory_mb" -eq 0 ] || set -- --memory $((memory_mb * 85 / 100)) "$@"
time_left=$(squeue --noheader --jobs "${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}${SLURM_ARRAY_TASK_ID:+_$SLURM_ARRAY_TASK_ID}" --format %L)
export STARGRID_SCRATCH="${STARGRID_SCRATCH:-${SLURM_TMPDIR:-${TMPDIR:-/tmp}}}"

# With exec the worker itself gets Slurm's signals. Of an option that is given twice, the later stands.
exec stargrid work --slots "$cpus" --time-limit "$time_left" --exit-when-idle 10m "$@"
