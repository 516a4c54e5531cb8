# Whether the current step waits for something that only a later step or a timer ends. A slow step
# does not count, so the load of the machine changes no outcome.
is_step_blocked() {
  local command subject
  read -r command subject <"$step.command"
  case $command in
    execute_sql) is_session_blocked "$subject" ;; # if: session_wait
    catch_up) is_catch_up_blocked "$subject" ;; # if: node_wait
    promote_node) is_replay_in_conflict "$subject" "$(get_startup_wait_event "$subject")" ;; # if: node_wait
    *) return 1 ;;
  esac
}

# Prints the wait event of the process of the node $1 that meets the condition $2.
get_wait_event() {
  try_query "$1" "$WAIT_EVENT_SQL" "$2" && echo "$result"
}

get_startup_wait_event() {
  get_wait_event "$1" "backend_type = 'startup'"
}

has_result() {
  try_query "$@" && [[ -n $result ]]
}

is_session_blocked() {
  local node=${node_of_session[$1]} pid
  pid=$(cat "$1.pid" 2>/dev/null) && [[ -n $pid ]] || return 1
  case $(get_wait_event "$node" "pid = $pid") in
    Lock) has_result "$node" "$INACTIVE_BLOCKERS_SQL" "$pid" ;;
    InjectionPoint | PgSleep) return 0 ;;
    VacuumTruncate) return 0 ;; # if: quiescence
    BufferPin) has_result "$node" "$INACTIVE_SESSIONS_SQL" "backend_xmin is not null and pid <> $pid" ;;
    CheckpointDone) [[ $(get_wait_event "$node" "backend_type = 'checkpointer'") == InjectionPoint ]] ;; # if: hold
    SyncRep) is_commit_blocked "$node" ;; # if: synchronous
    WaitForStandbyConfirmation) is_true "$node" "$HAS_INACTIVE_PHYSICAL_SLOT_SQL" ;; # if: standby_slot
    LibPQWalReceiverReceive | LibpqwalreceiverReceive) is_publisher_blocked ;; # if: subscription
    '') is_slot_creation_blocked "$node" "active_pid = $pid" ;; # if: standby_slot
    *) return 1 ;;
  esac
}

# Whether a process of the node $1 that meets the condition $2 waits for an inactive lock holder.
is_worker_blocked() {
  local pid pids
  try_query "$1" "$LOCK_WAITERS_SQL" "$2" || return 1
  read -rd '' -a pids <<<"$result"
  for pid in "${pids[@]}"; do
    has_result "$1" "$INACTIVE_BLOCKERS_SQL" "$pid" && return
  done
  return 1
}

is_publisher_blocked() {
  local node
  for node in "${nodes[@]}"; do
    is_worker_blocked "$node" "backend_type = 'walsender'" && return
    is_slot_creation_blocked "$node" true && return # if: standby_slot
  done
  return 1
}

# A new slot on the standby $1 polls for a running-xacts record with no wait event. It counts as
# blocked if it is not consistent 250 ms after replay has become idle. $2 selects the slot.
is_slot_creation_blocked() {
  local upstream
  is_true "$1" "$IS_CREATING_STANDBY_SLOT_SQL" "$2" || return 1
  upstream=$(get_reachable_upstream "$1")
  [[ -z $upstream ]] || is_replay_blocked "$1" ||
    { try_query "$upstream" "$SENDABLE_LSN_SQL" && has_replayed "$1" "$result"; } || return 1
  delay_poll 0.25
  is_true "$1" "$IS_CREATING_STANDBY_SLOT_SQL" "$2"
}

# Whether too few synchronous standbys of the primary $1 can acknowledge a commit.
is_commit_blocked() {
  local node names missing_count=1 is_remote_apply=false
  is_true "$1" "$HAS_ACTIVE_LOGICAL_SLOT_SQL" && { is_apply_worker_blocked; return; } # if: subscription
  try_query "$1" 'show synchronous_standby_names' || return 1
  names=${result,,}
  [[ ! $names =~ ([0-9]+)\ *\((.*)\) ]] || missing_count=${BASH_REMATCH[1]} names=${BASH_REMATCH[2]}
  names=,${names//[\" ]/},
  is_true "$1" "$IS_REMOTE_APPLY_SQL" && is_remote_apply=true
  for node in "${nodes[@]}"; do
    [[ $(get_upstream "$node") == "$1" && -L $node.link && -e $node.running ]] || continue
    [[ $names == *",${node,,},"* || $names == *',*,'* ]] || continue
    { $is_remote_apply && is_replay_blocked "$node"; } || missing_count=$((missing_count - 1))
  done
  ((missing_count > 0))
}

is_apply_worker_blocked() {
  local node
  for node in "${nodes[@]}"; do
    is_worker_blocked "$node" "$IS_APPLY_WORKER_SQL" && return
  done
  return 1
}

# Whether a pause, an apply delay or a recovery conflict blocks the replay of the node $1.
is_replay_blocked() {
  local event
  event=$(get_startup_wait_event "$1")
  case $event in
    RecoveryApplyDelay) return 0 ;;
    RecoveryPause) is_true "$1" "$IS_REPLAY_PAUSED_SQL" ;;
    *) is_replay_in_conflict "$1" "$event" ;;
  esac
}

# $2 is the wait event of the startup process of the node $1.
is_replay_in_conflict() {
  case $2 in
    RecoveryConflictSnapshot | BufferPin) has_result "$1" "$INACTIVE_SESSIONS_SQL" 'backend_xmin is not null' ;;
    Lock) has_result "$1" "$INACTIVE_SESSIONS_SQL" "$IS_BLOCKING_STARTUP_SQL" ;;
    *) return 1 ;;
  esac
}

is_catch_up_blocked() {
  local lsn is_primary_running
  [[ -s $step.subscription ]] && { is_subscription_blocked "$1"; return; } # if: subscription
  [[ -s $step.target ]] || return 1
  read -r lsn is_primary_running <"$step.target"
  { is_replay_blocked "$1" || { $is_primary_running && is_stream_interrupted "$1"; }; } &&
    ! has_replayed "$1" "$lsn"
}

# Whether a node between the standby $1 and its primary is down or disconnected.
is_stream_interrupted() {
  local node=$1 upstream
  while [[ -n $node ]]; do
    upstream=$(get_upstream "$node")
    is_running "$node" && [[ -z $upstream || -L $node.link ]] || return 0
    node=$upstream
  done
  return 1
}

# A table sync worker's wait counts only after the apply worker has confirmed the step's LSN.
is_subscription_blocked() {
  local publisher lsn name
  read -r publisher lsn name <"$step.subscription"
  is_running "$publisher" && [[ -L $1.link ]] || return 0
  is_worker_blocked "$1" "$IS_APPLY_WORKER_SQL" && return
  is_true "$publisher" "$HAS_SLOT_CONFIRMED_SQL" "$lsn" "$name" &&
    { is_worker_blocked "$1" "$IS_SUBSCRIPTION_WORKER_SQL" ||
      is_worker_blocked "$publisher" "backend_type = 'walsender'"; }
}

# Outside races, waits until no node changes without another step. The state must be equal after
# 0.15 s, or after 1.1 s if a node has feedback or a subscription, which act at an interval of 1 s.
wait_for_quiescence() {
  local deadline=$((SECONDS + STEP_TIMEOUT)) state previous_state=none interval
  ((BASHPID == $$)) || return 0
  while true; do
    interval=0.15
    read_cluster_state || state=
    [[ -z $state || $state != "$previous_state" ]] || return 0
    ((SECONDS < deadline)) || fail_scenario "the cluster is still active after $STEP_TIMEOUT s"
    previous_state=$state
    delay_poll "$interval"
  done
}

# Sets state and interval for wait_for_quiescence. Fails while a node flushes WAL, and after it has
# stopped a diverged standby.
read_cluster_state() {
  local node sendable_lsn replayed_lsn is_flushing is_polling
  state=$(echo _step.*.done ./*.running)
  for node in "${nodes[@]}"; do
    ! stop_if_diverged "$node" || return 1 # if: standby
    is_accepting_connections "$node" || continue
    try_query "$node" "$WAL_POSITIONS_SQL" || return 1
    state+=$result
    IFS='|' read -r sendable_lsn replayed_lsn is_flushing is_polling <<<"$result"
    [[ $is_flushing != t ]] || return 1
    [[ $is_polling != t ]] || interval=1.1
    [[ $replayed_lsn == "$sendable_lsn" ]] || state+=$(get_startup_wait_event "$node")
    try_query "$node" "$ACTIVITY_SQL" || return 1
    state+=$result
  done
}
