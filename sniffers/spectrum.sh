#!/bin/sh
# For cron: queues the models that wait for a spectrum.
exec "$(dirname "$(readlink -f "$0")")/sniff.sh" spectrum "$@"
