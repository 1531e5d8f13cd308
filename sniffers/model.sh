#!/bin/sh
# For cron: queues the points that wait for a model.
exec "$(dirname "$(readlink -f "$0")")/sniff.sh" model "$@"
