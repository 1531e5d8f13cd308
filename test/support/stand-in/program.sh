# The body of both stand-ins. The lines before it set $program and $home, the stand-in's own folder.
read -r teff logg _
read -r lte grey _
for _ in 1 2 3 4 5; do read -r _; done
read -r _ abundance _
start=seeded
[ "$grey" = T ] && start=cold
step=nl
ions=
while read -r line; do
  case $line in *" 100 "*) step=nc ;; esac
  ions="$ions$line
"
done
[ "$lte" = T ] && step=lte
# The trial run before a submission is not listed among the runs, and only rules for the step "trial" apply to it.
[ -f keywords ] && while read -r line; do [ "$line" = NITER=0 ] && step=trial; done <keywords
echo " stand-in for $program"
[ $step = trial ] || echo "$program $teff $logg $abundance $step $start $$" >>"$home/runs"

# Is true for the first $2 runs that reach rule $1, whichever processes they are in.
within() {
  n=0
  while [ $((n += 1)) -le "$2" ]; do
    (set -C && : >"$home/spent-$1-$n") 2>/dev/null && return
  done
  return 1
}
act= reach=
. "$home/rules"

case $act in
  hang) exec sleep 100000 ;;
  spin) while :; do :; done ;;
  stop) echo " nlevel.gt.mlevel 2000 1134" && exit ;;
  too-deep) printf ' nd.gt.mdepth  %10d%10d\n' 100 70 && exit ;;
  bad-atom)
    echo "At line 981 of file $program.f (unit = 21, file = 'data/he1.dat')" >&2
    echo "Fortran runtime error: Bad real number in item 1 of list input" >&2 && exit 2
    ;;
  crash) echo "Fortran runtime error: End of file" >&2 && exit 2 ;;
  disk-full) echo "Fortran runtime error: No space left on device" >&2 && exit 2 ;;
  kill-self) kill -9 $$ ;;
  kill-worker)
    # The parent is the shell that supervises the run, and its parent is the worker.
    read -r _ _ _ worker _ 2>/dev/null <"/proc/$PPID/stat" || worker=$(ps -o ppid= -p $PPID)
    kill -9 $worker
    exec sleep 100000
    ;;
esac
set -- -v teff="$teff" -v logg="$logg" -v abundance="$abundance" -v start=$start -v act="$act" -v reach="$reach"
[ $program = synspec ] && exec awk "$@" -f "$home/synspec.awk" fort.55
awk "$@" -f "$home/tlusty.awk" <<END
$ions
END
case $act in *-then-hang) exec sleep 100000 ;; esac
