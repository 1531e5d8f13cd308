#!/bin/sh
# One pass of the named sniffers, for cron: sniff.sh NAME...
# Cron gives a job no settings, so they are read from ~/.stargrid/env, or from the file that $STARGRID_ENV names.
set -e
[ -n "$HOME" ] || eval "export HOME=~$(id -un)"
PATH=${PATH:-/usr/bin:/bin}:/usr/local/bin:/opt/homebrew/bin

settings=${STARGRID_ENV:-${STARGRID_HOME:-$HOME/.stargrid}/env}
if [ -n "$STARGRID_ENV" ] || [ -e "$settings" ]; then
  [ -r "$settings" ] || { echo "stargrid: cannot read the settings file $settings." >&2; exit 2; }
  case $settings in /*) ;; *) settings=./$settings ;; esac
  set -a
  . "$settings"
  set +a
fi
export PATH STARGRID_LOG="${STARGRID_LOG:-warn}"

node=$(command -v "${STARGRID_NODE:-node}") || {
  echo "stargrid: cannot find ${STARGRID_NODE:-node}. Put STARGRID_NODE=/path/to/node in $settings." >&2
  exit 2
}
exec "$node" "$(dirname "$(readlink -f "$0")")/../bin/stargrid.js" sniff --once "$@"
