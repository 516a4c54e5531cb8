# Runs the scenario in a temporary directory. All state is in files there, because each step runs
# in a subshell.
main() {
  find_programs "$@"
  if ((EUID == 0)); then
    rerun_unprivileged
  fi
  unset "${!PG@}" CDPATH
  umask 077
  # The directory's name is part of connection strings, and of socket paths of limited length.
  local parent=${TMPDIR:-/tmp}
  [[ $parent =~ ^/[A-Za-z0-9_./-]{0,40}$ ]] || parent=/tmp
  work_directory=$(mktemp -d "${parent%/}/pg.XXXXXX") || exit 2
  trap clean_up EXIT
  trap 'exit 130' INT TERM HUP PIPE
  cd "$work_directory" || exit 2
  export PGHOST=$work_directory PGUSER=postgres PGDATABASE=postgres PGCLIENTENCODING=UTF8
  export HOME=$work_directory LC_ALL=C TZ=UTC
  # Every descendant inherits descriptor 8, so 9 reaches its end when the last one has exited.
  mkfifo _descendants || exit 2
  exec 8<>_descendants
  exec 9<_descendants
  create_template
  define_cluster
  run_scenario
  wait_for_quiescence # if: quiescence
  check_pending_steps # if: wait
  check_node_exits
  echo "PASSED on $version_text"
}

# Takes the script's arguments, and sets bin_directory, version_text and major_version.
find_programs() {
  local program
  ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 404)) || abort_setup "bash 4.4 or later is needed"
  [[ $# -le 1 && ${1:-} != -* ]] || abort_setup "usage: $0 [BINDIR]"
  [[ $STEP_TIMEOUT =~ ^[1-9][0-9]{0,8}$ ]] || abort_setup "STEP_TIMEOUT must be a number of seconds"
  bin_directory=${1:-$(pg_config --bindir 2>/dev/null)}
  [[ -n $bin_directory ]] || abort_setup "there is no pg_config; usage: $0 BINDIR"
  [[ $bin_directory == /* ]] || bin_directory=$PWD/$bin_directory
  local programs=(initdb pg_ctl postgres psql)
  programs+=(pg_controldata pg_rewind) # if: rewind
  for program in "${programs[@]}"; do
    [[ -x $bin_directory/$program ]] || abort_setup "$bin_directory has no program $program"
  done
  version_text=$("$bin_directory/postgres" --version)
  version_text=PostgreSQL${version_text#*)}
  [[ $version_text =~ [0-9]+ ]] || abort_setup "$bin_directory/postgres printed no version"
  major_version=${BASH_REMATCH[0]}
  ((major_version >= MIN_VERSION)) || abort_setup "PostgreSQL $MIN_VERSION or later is needed"
}

# PostgreSQL does not run as root. The user may be unable to open the script, so it gets it as input.
rerun_unprivileged() {
  local user
  for user in postgres nobody; do
    if id "$user" &>/dev/null && command -v setpriv >/dev/null && [[ -f $0 ]]; then
      exec setpriv --reuid="$user" --regid="$(id -g "$user")" --clear-groups \
        "$BASH" -s -- "$bin_directory" <"$0"
    fi
  done
  abort_setup "PostgreSQL does not run as root; run the script as another user"
}

abort_setup() {
  printf 'cannot run the scenario: %s\n' "$1" >&2
  exit 2
}

# Creates the cluster that each initial primary is a copy of.
create_template() {
  local output statements=$PREPARE_TEMPLATE_SQL
  statements=$'create extension injection_points\n'$statements # if: hold
  output=$("$bin_directory/initdb" -D _template "${INITDB_OPTIONS[@]}" 2>&1 &&
    "$bin_directory/postgres" --single -F -D _template -c exit_on_error=on -c wal_recycle=off \
      postgres 2>&1 >/dev/null <<<"$statements") || abort_setup "$output"
}

# Stops the servers, waits for all other descendants to exit, and deletes the directory.
clean_up() {
  local file attempt
  trap '' INT TERM HUP PIPE
  if [[ -p $work_directory/_descendants ]]; then
    : >_stop
    exec 8>&-
    for ((attempt = 0; attempt < 300; attempt++)); do
      for file in *.running; do
        [[ -e $file ]] && "$bin_directory/pg_ctl" stop -W -m immediate -D "${file%.*}" &>/dev/null
      done
      for file in *.input; do
        [[ -p $file ]] && printf '\\q\n' 1<>"$file"
      done
      read -rt 0.1 -u 9
      (($? > 128)) || break
    done
  fi
  rm -rf "$work_directory"
}

# Sleeps for $1 seconds without a child process. Exits the current shell if the run has ended.
delay_poll() {
  [[ ! -e _stop ]] || exit 1
  read -rt "${1:-0.02}" -u 8 || true
}

# Runs the command $@ until it succeeds.
wait_until() {
  until "$@"; do delay_poll; done
}

# Takes a decimal number, such as 0.5.
sleep_seconds() {
  local second
  echo "-- sleep_seconds $1"
  for ((second = 0; second < ${1%.*}; second++)); do delay_poll 1; done
  [[ $1 != *.* ]] || delay_poll "0.${1#*.}"
}

# Prints the reason $1 and the end of each server's log, and ends the run with exit code 1.
fail_scenario() {
  local node
  [[ ! -e _stop ]] || exit 1
  : >_stop
  for node in "${nodes[@]}"; do
    [[ -e $node.log ]] || continue
    printf '\n-- the end of the log of %s\n' "$node"
    grep -av '|DEBUG:' "$node.log" | tail -n 8
  done
  printf '\nFAILED on %s: %s\n' "$version_text" "$1"
  exit 1
}
