declare nodes=()

declare -A port_of_node=()

# Declares the node $1, as a standby of $2 if that is given. Its data directory has its name. The
# port only names its socket. It reaches other nodes through a link that disconnect_node deletes.
add_node() {
  port_of_node[$1]=$((5432 + ${#nodes[@]}))
  nodes+=("$1")
  echo "${2:-}" >"$1.upstream"
  echo standby.signal >"$1.signal_file"
  : >"$1.incarnation"
  mkdir "$1.settings"
  ln -s . "$1.link"
}

# Sets the parameter $2 of the node $1 to $3, for the node's following starts.
set_parameter() {
  # PostgreSQL counts an empty recovery target as a second one.
  if [[ $2 == recovery_target* && -z $3 ]]; then
    : >"$1.settings/_$2"
  else
    format_parameter "$2" "$3" >"$1.settings/_$2"
  fi
}

format_parameter() {
  local quote=\' backslash=\\ value=$2
  value=${value//"$backslash"/"$backslash$backslash"}
  value=${value//$'\n'/"${backslash}n"}
  printf "%s = '%s'\n" "$1" "${value//$quote/$quote$quote}"
}

# $2 is standby.signal or recovery.signal, for the following recoveries of the node $1.
set_signal_file() {
  echo "$2" >"$1.signal_file"
}

# Prints the connection string with which the node $1 reaches the node $2.
format_connection() {
  echo "host=$work_directory/$1.link port=${port_of_node[$2]} dbname=postgres application_name=$1"
}

# Takes a node and options of psql.
run_psql() {
  "$bin_directory/psql" -X -w -A -v VERBOSITY=verbose -p "${port_of_node[$1]}" "${@:2}"
}

format_sql() {
  # shellcheck disable=SC2059 # $1 is one of this script's format strings.
  printf "$@"
}

# Runs SQL on a new connection to the node $1, and sets result to its rows or its error. $2... are
# arguments of printf.
try_query() {
  result=
  is_accepting_connections "$1" &&
    result=$(PGAPPNAME='test monitor' run_psql "$1" -qt \
      -c 'set synchronous_commit = local; set client_min_messages = error' -c "$(format_sql "${@:2}")" 2>&1)
}

# Takes a condition in place of the SQL of try_query.
is_true() {
  try_query "$1" "select $2" "${@:3}" && [[ $result == t ]]
}

# Repeats try_query while the server cancels it. Any other failure ends the step.
query_node() {
  until try_query "$@"; do
    [[ ! $result =~ ERROR:\ \ ([0-9A-Z]{5}): || ${BASH_REMATCH[1]} == @(08|40|57)* ]] ||
      raise_error "${BASH_REMATCH[1]}" "$(extract_message "$result")"
    require_healthy "$1"
    is_accepting_connections "$1" || raise_error '' "$1 is not yet accepting connections"
    delay_poll
  done
}

readonly CRASH_RESTART_MESSAGE='all server processes terminated; reinitializing'

# Prints the lines that match $2 in the log of the node $1 since its last start. Fails if none does.
search_log() {
  awk -v restart="$CRASH_RESTART_MESSAGE" -v pattern="$2" '$0 ~ restart { lines = "" }
    $0 ~ pattern { lines = lines $0 "\n" }
    END { printf "%s", lines; exit lines == "" }' "$1.log"
}

has_logged() {
  search_log "$@" >/dev/null
}

is_running() {
  [[ -e $1.running ]]
}

is_standby() {
  [[ -e $1/standby.signal || -e $1/recovery.signal ]]
}

is_accepting_connections() {
  is_running "$1" && has_logged "$1" 'ready to accept (read-only )?connections'
}

is_accepting_writes() {
  has_logged "$1" 'database system is ready to accept connections'
}

# Prints why the node $1 is down, and exempts that exit from check_node_exits.
consume_exit_reason() {
  local line
  : >"$1.incarnation"
  line=$(search_log "$1" '(FATAL|PANIC):  ' 2>/dev/null |
    grep -aEv '^((dead-end )?client backend|walreceiver|walsender|logical replication|not initialized)' |
    head -n 1)
  if [[ -n $line ]]; then echo "$1 has stopped: ${line#*:  }"; else echo "$1 is not running"; fi
}

check_node_exits() {
  local node
  for node in "${nodes[@]}"; do
    [[ ! -s $node.incarnation ]] || is_running "$node" || fail_scenario "$(consume_exit_reason "$node")"
  done
}

# Ends the step if the node $1 is down, or cannot follow its upstream's timeline.
require_healthy() {
  is_running "$1" || raise_error '' "$(consume_exit_reason "$1")"
  require_valid_timeline "$1" # if: standby
}

require_valid_timeline() {
  ! stop_if_diverged "$1" || raise_error '' "$result"
}

# Stops the running node $1 if it cannot follow its upstream's timeline, and sets result to the
# message of its log. PostgreSQL would retry indefinitely.
stop_if_diverged() {
  local lines
  is_running "$1" &&
    lines=$(search_log "$1" ':  (new timeline [0-9]+ (forked off|is not a child)|highest timeline .* is behind)') ||
    return 1
  shut_down_node "$1" immediate
  lines=${lines%%$'\n'*}
  result=${lines#*:  }
  # With the fetched history file, the next start would select the timeline without the check.
  [[ ! $result =~ ^new\ timeline\ ([0-9]+) ]] || rm -f "$1/pg_wal/$(printf %08X "${BASH_REMATCH[1]}").history"
}

require_stopped() {
  ! is_running "$1" || raise_error '' "$1 is running already"
}

require_standby() {
  require_healthy "$1"
  is_standby "$1" || raise_error '' "$1 is not in standby mode"
}

# Waits until the function $2 succeeds for the node $1 and the further arguments.
wait_for_node() {
  until require_healthy "$1" && "$2" "$1" "${@:3}"; do delay_poll; done
}

# Starts the node $1, from a base backup or the template if it has no files.
start_node() {
  require_stopped "$1"
  start_with_upstream "$1" "$(get_upstream "$1")"
}

# Prints the upstream of the node $1, unless a promotion has ended its streaming.
get_upstream() {
  [[ -d $1 ]] && ! is_standby "$1" || echo "$(<"$1.upstream")"
}

start_with_upstream() {
  echo "$2" >"$1.upstream"
  [[ -d $1 || -z $2 ]] || take_base_backup "$2" "$1" # if: standby
  [[ -z $2 ]] || : >"$1/standby.signal" # if: standby
  [[ -d $1 ]] || cp -Rp _template "$1"
  launch_server "$1"
  is_standby "$1" && { wait_for_standby "$1" "$2"; return; } # if: standby
  wait_for_node "$1" is_accepting_writes
}

# Writes the configuration of the node $1, and starts its server with the options $2... and no TCP
# port.
launch_server() {
  local upstream
  upstream=$(<"$1.upstream")
  {
    printf '%s\n' "$COMMON_SETTINGS"
    [[ -z $upstream ]] || format_parameter primary_conninfo "$(format_connection "$1" "$upstream")"
    cat "$1.settings"/* 2>/dev/null
  } >"$1/postgresql.conf"
  if is_standby "$1"; then
    rm -f "$1"/{standby,recovery}.signal
    : >"$1/$(<"$1.signal_file")"
  fi
  cat "$1.log" >>"$1.earlier_log" 2>/dev/null
  : >"$1.log"
  : >"$1.running"
  echo "$step" >"$1.incarnation"
  {
    "$bin_directory/postgres" -D "$1" -h '' -k "$work_directory" -p "${port_of_node[$1]}" "${@:2}"
    rm "$1.running"
  } >>"$1.log" 2>&1 &
}

# Stops the node $1, if it is running, in the shutdown mode $2.
shut_down_node() {
  is_running "$1" || return 0
  : >"$1.incarnation"
  "$bin_directory/pg_ctl" stop -W -m "$2" -D "$1" &>/dev/null
  while is_running "$1"; do delay_poll; done
}

stop_node() {
  require_healthy "$1"
  shut_down_node "$1" fast
}

crash_node() {
  require_healthy "$1"
  shut_down_node "$1" immediate
}

restart_node() {
  shut_down_node "$1" fast
  start_node "$1"
}

# Makes the primary $1 log and flush its locks and its running transactions.
log_standby_snapshot() {
  require_healthy "$1"
  ! is_standby "$1" || raise_error '' "recovery is in progress on $1"
  if ((major_version >= 16)); then
    query_node "$1" 'select pg_log_standby_snapshot()'
  else
    # The new slot then waits for the running transactions, until the timeout cancels it.
    try_query "$1" "set lock_timeout = 1; $CREATE_AND_DROP_SLOT_SQL" || [[ $result == *' 55P03: '* ]] ||
      raise_error '' "$result"
  fi
  query_node "$1" "$FLUSH_WAL_SQL"
}
