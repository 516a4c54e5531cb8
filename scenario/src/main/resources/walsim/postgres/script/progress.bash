# Flushes the WAL of the primary or the publishers of the node $1, and waits until the node has
# replayed or applied it.
catch_up() {
  require_healthy "$1"
  is_standby "$1" || wait_for_subscriptions "$1" # if: subscription
  is_standby "$1" && { wait_for_replay "$1"; return; } # if: standby
  query_node "$1" "$FLUSH_WAL_SQL"
}

# Also waits for hot standby feedback to reach the upstream.
wait_for_replay() {
  local primary=$1 upstream lsn
  [[ -n $(get_upstream "$1") ]] || { wait_for_archive "$1"; return; } # if: archive
  while upstream=$(get_upstream "$primary") && [[ -n $upstream ]]; do primary=$upstream; done
  if is_running "$primary"; then
    find_flushed_lsn "$primary"
    echo "$result true" >"$step.target"
  else
    find_final_lsn "$1"
    echo "$result false" >"$step.target"
  fi
  lsn=$result
  [[ $lsn == 0/0 ]] || wait_for_node "$1" has_replayed "$lsn"
  is_feedback_current "$1" || wait_for_feedback "$1" # if: feedback
}

wait_for_archive() {
  local node
  for node in "${nodes[@]}"; do
    while is_archiving "$node"; do delay_poll; done
  done
  wait_for_node "$1" is_archive_replay_idle
}

# Flushes the WAL of the node $1, and sets result to the end of what it can send.
find_flushed_lsn() {
  is_standby "$1" || query_node "$1" "$FLUSH_WAL_SQL"
  query_node "$1" "$SENDABLE_LSN_SQL"
}

# Sets result to the LSN at which the WAL of the standby $1 ends while its primary is down.
find_final_lsn() {
  local node=$1 upstream
  while upstream=$(get_reachable_upstream "$node") && [[ -n $upstream ]]; do node=$upstream; done
  wait_until has_no_receiver "$node"
  result=0/0
  ! is_accepting_connections "$node" || query_node "$node" "$SENDABLE_LSN_SQL"
}

has_no_receiver() {
  ! is_accepting_connections "$1" || is_true "$1" 'count(*) = 0 from pg_stat_wal_receiver'
}

# Prints the upstream of the node $1, if the node is connected and the upstream accepts connections.
get_reachable_upstream() {
  local upstream
  upstream=$(get_upstream "$1")
  if [[ -n $upstream && -L $1.link ]] && is_accepting_connections "$upstream"; then echo "$upstream"; fi
}

# Whether the standby $1 has replayed the LSN $2. One that is not open reports it to its upstream.
has_replayed() {
  if is_accepting_connections "$1"; then
    is_true "$1" "pg_last_wal_replay_lsn() >= '%s'" "$2" && is_on_upstream_timeline "$1"
  else
    has_sender "$1" "replay_lsn >= '$2'" && is_on_upstream_timeline "$1" && ! is_about_to_open "$1"
  fi
}

is_on_upstream_timeline() {
  local upstream lines
  upstream=$(get_reachable_upstream "$1")
  lines=$(search_log "$1" '(started streaming WAL|restarted WAL streaming) .* on timeline')
  [[ -z $upstream || ${lines##* } == "$(get_latest_timeline "$upstream")" ]]
}

get_latest_timeline() {
  local file timeline=1
  for file in "$1"/pg_wal/????????.history; do
    [[ ! $file =~ ([0-9A-F]{8})\.history$ ]] || timeline=${BASH_REMATCH[1]}
  done
  echo $((0x$timeline))
}

# Whether the row of the standby $1 in its upstream's pg_stat_replication meets the condition $2.
has_sender() {
  local upstream
  upstream=$(get_reachable_upstream "$1")
  [[ -n $upstream ]] && is_true "$upstream" "$HAS_SENDER_SQL" "$1" "$2"
}

is_streaming() {
  has_sender "$1" "state = 'streaming'"
}

# Whether the upstream has the current xmin of the standby $1, or no feedback can be sent.
is_feedback_current() {
  [[ -n $(get_reachable_upstream "$1") ]] && is_accepting_connections "$1" || return 0
  is_true "$1" "not current_setting('hot_standby_feedback')::boolean" && return
  try_query "$1" "$OLDEST_XMIN_SQL" &&
    has_sender "$1" "$(format_sql "$HAS_FEEDBACK_SQL" "${result%|*}" "${result#*|}")"
}

# A WAL receiver sends feedback immediately after it reloads its configuration.
wait_for_feedback() {
  try_query "$1" 'select pg_reload_conf()'
  wait_for_node "$1" is_feedback_current
}

# Defines the psql variable $3 as the connection string of the subscriber $1 for the publisher $2.
add_connection() {
  format_connection "$1" "$2" >"_saved.$3"
}

wait_for_subscriptions() {
  local row rows name publisher lsn log_length
  log_length=$(wc -l <"$1.log")
  query_node "$1" "$ENABLED_SUBSCRIPTIONS_SQL"
  mapfile -t rows < <(printf '%s' "$result")
  for row in "${rows[@]}"; do
    name=$(quote_literal "${row%|*}") lsn=FFFFFFFF/FFFFFFFF
    for publisher in "${nodes[@]}"; do
      [[ $row != *" port=${port_of_node[$publisher]} "* ]] || break
    done
    wait_for_node "$1" has_subscription_caught_up
  done
}

quote_literal() {
  local quote=\'
  printf "'%s'" "${1//$quote/$quote$quote}"
}

# Uses the variables of wait_for_subscriptions. A worker's permanent error ends the step.
has_subscription_caught_up() {
  local line state message
  if [[ $lsn == FFFFFFFF/FFFFFFFF ]] && is_accepting_connections "$publisher"; then
    find_flushed_lsn "$publisher"
    lsn=$result
  fi
  printf '%s\n' "$publisher $lsn $name" 1<>"$step.subscription"
  while IFS= read -r line; do
    [[ $line =~ ^logical\ replication\ [a-z\ ]*worker\|(.{5})\|ERROR:\ \ (.*) ]] || continue
    state=${BASH_REMATCH[1]} message=${BASH_REMATCH[2]}
    # A worker logs all of its publisher's errors with SQLSTATE class 08.
    case $state:$message in
      08*'does not exist') raise_error 42704 "$message" ;;
      *'all replication slots are in use') raise_error 53400 "$message" ;;
      08* | 57* | 55006:* | 40P01:*) ;;
      *) raise_error "$state" "$message" ;;
    esac
  done < <(tail -n +$((log_length + 1)) "$1.log")
  is_true "$1" "$IS_SUBSCRIPTION_READY_SQL" "$name" &&
    is_true "$publisher" "$HAS_SLOT_CONFIRMED_SQL" "$lsn" "$name"
}
