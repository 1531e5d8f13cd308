#!/bin/sh
# For cron: queues the grids that wait to be expanded.
exec "$(dirname "$(readlink -f "$0")")/sniff.sh" grid "$@"
