#!/bin/sh
# For cron: mends what a dead process or server left behind.
exec "$(dirname "$(readlink -f "$0")")/sniff.sh" patrol "$@"
