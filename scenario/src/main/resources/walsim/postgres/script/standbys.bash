# Copies the running node $1 to the directory $2. pg_control and then pg_wal come last, so that they
# cover every other file. The first copy may fail for a file that the server deletes meanwhile.
take_base_backup() {
  local start_sql=$START_BACKUP_SQL stop_sql=$STOP_BACKUP_SQL output
  ((major_version >= 15)) || start_sql=$START_BACKUP_14_SQL stop_sql=$STOP_BACKUP_14_SQL
  require_healthy "$1"
  rm -rf "$2"
  output=$(PGAPPNAME='test monitor' run_psql "$1" -qt -v ON_ERROR_STOP=1 -c "$start_sql" \
    -c "\\! cp -Rp $1 $2 2>/dev/null; cp -p $1/global/pg_control $2/global" \
    -c "\\o $2/backup_label" -c "$stop_sql" 2>&1) || raise_error '' "$output"
  rm -rf "$2"/{postmaster.pid,pg_wal} "$2"/pg_replslot/*
  cp -Rp "$1/pg_wal" "$2" 2>/dev/null || true
}

# Takes a base backup of the upstream of the node $1, and does not start the node.
back_up_upstream() {
  local upstream
  require_stopped "$1"
  upstream=$(get_upstream "$1")
  [[ -n $upstream ]] || raise_error '' "$1 has no upstream to take a backup of"
  take_base_backup "$upstream" "$1"
  : >"$1/standby.signal"
}

# Keeps a base backup of the node $1 under the name $2.
save_backup() {
  take_base_backup "$1" "_backup.$2"
}

# Replaces the files of the node $1 by the backup $2.
restore_backup() {
  [[ -d _backup.$2 ]] || raise_error '' "the backup $2 has not been completed"
  shut_down_node "$1" fast
  local upstream
  upstream=$(get_upstream "$1")
  echo "$upstream" >"$1.upstream"
  rm -rf "$1"
  cp -Rp "_backup.$2" "$1"
  : >"$1/standby.signal"
}

# Restarts the node $1 as a standby of $2.
follow_upstream() {
  require_no_cycle "$1" "$2"
  shut_down_node "$1" fast
  start_with_upstream "$1" "$2"
}

require_no_cycle() {
  local ancestor=$2
  while [[ -n $ancestor ]]; do
    [[ $ancestor != "$1" ]] || raise_error '' "$1 cannot follow $2, which follows it"
    ancestor=$(get_upstream "$ancestor")
  done
}

# Restarts the node $1 as a standby without an upstream.
detach_node() {
  shut_down_node "$1" fast
  [[ -d $1 ]] || raise_error '' "$1 has no files"
  : >"$1/standby.signal"
  start_with_upstream "$1" ''
}

# Rewinds the node $1, and starts it as a standby of $2.
rewind_node() {
  local output
  require_no_cycle "$1" "$2"
  shut_down_node "$1" fast
  # Before version 16, pg_rewind takes the source's timeline from its last checkpoint.
  query_node "$2" checkpoint
  # pg_rewind cannot finish crash recovery for a standby, or without the database template1.
  if [[ $("$bin_directory/pg_controldata" "$1") == *'shut down'* ]]; then
    :
  elif is_standby "$1"; then
    launch_server "$1" -c primary_conninfo= -c restore_command=false -c recovery_target_timeline=current
    while is_running "$1" && ! has_logged "$1" 'consistent recovery state reached'; do delay_poll; done
    shut_down_node "$1" fast
  else
    output=$("$bin_directory/postgres" --single -D "$1" postgres 2>&1) || raise_error '' "$output"
  fi
  output=$("$bin_directory/pg_rewind" --no-sync -D "$1" --source-server="port=${port_of_node[$2]}" 2>&1) ||
    raise_error '' "$output"
  start_with_upstream "$1" "$2"
}

promote_node() {
  require_standby "$1"
  "$bin_directory/pg_ctl" promote -s -W -D "$1" || exit 1
  wait_for_node "$1" is_accepting_writes
  echo >"$1.upstream"
}

pause_replay() {
  require_standby "$1"
  query_node "$1" 'select pg_wal_replay_pause()'
}

resume_replay() {
  require_standby "$1"
  query_node "$1" 'select 1'
  # Resumed replay can shut the server down before it sends the reply.
  until try_query "$1" 'select pg_wal_replay_resume()' || ! is_running "$1"; do
    [[ $result != *' 55000: '* ]] || raise_error 55000 "$(extract_message "$result")"
    delay_poll
  done
}

# Ends the replication connections of the node $1, and prevents new ones.
disconnect_node() {
  local node
  rm -f "$1.link"
  for node in "${nodes[@]}"; do
    while is_accepting_connections "$node" && ! is_true "$node" "$HAS_TERMINATED_SENDERS_SQL" "$1"; do
      delay_poll
    done
  done
  wait_until has_no_receiver "$1"
}

# The node $1 may then shut down at a recovery target, or find that it cannot follow its upstream.
connect_node() {
  local log_length
  log_length=$(wc -l 2>/dev/null <"$1.log")
  [[ -L $1.link ]] || ln -s . "$1.link"
  [[ -n $(get_reachable_upstream "$1") ]] || return 0
  while is_running "$1" && ! stop_if_diverged "$1" && ! is_streaming "$1" && ! is_replay_blocked "$1"; do
    [[ ! $(tail -n +$((log_length + 1)) "$1.log") =~ $STREAMING_FAILURE_PATTERN ]] || break
    delay_poll
  done
}

readonly STREAMING_FAILURE_PATTERN='could not start WAL streaming|has already been removed'

# $2 is true to make the archive_command of the node $1 fail, and false to end that.
set_archive_blocked() {
  if $2; then : >"$1.blocked"; else rm -f "$1.blocked"; fi
  # After three failures, the archiver sleeps for a minute unless it gets a signal.
  try_query "$1" 'select pg_reload_conf()' || true
}

# Waits until the new standby $1 has replayed what its upstream $2, or else its archive, has. It
# accepts connections before it detects that it cannot follow its upstream's timeline.
wait_for_standby() {
  local upstream lsn=0/0
  [[ -n $2 && $(<"$1.signal_file") == standby.signal ]] || { wait_for_node "$1" is_archive_replay_idle; return; } # if: archive
  upstream=$(get_reachable_upstream "$1")
  [[ -z $upstream ]] || { query_node "$upstream" "$SENDABLE_LSN_SQL"; lsn=$result; }
  wait_for_node "$1" has_standby_started "$lsn"
}

has_standby_started() {
  if [[ -n $(get_reachable_upstream "$1") ]]; then
    has_replayed "$1" "$2" && is_streaming "$1" && return
  else
    has_logged "$1" 'could not connect to the primary server' && ! is_about_to_open "$1" && return
  fi
  [[ $2 != 0/0 ]] && is_true "$1" "$HAS_RESTORED_PAST_SQL" "$2" && return # if: archive
  is_accepting_writes "$1" || is_replay_blocked "$1" ||
    { has_logged "$1" "$STREAMING_FAILURE_PATTERN" && ! is_about_to_open "$1"; }
}

# Whether hot standby is ready on the node $1, but its postmaster does not yet accept connections.
is_about_to_open() {
  has_logged "$1" 'consistent recovery state reached' &&
    has_logged "$1" 'recovery snapshots are now enabled' && ! is_accepting_connections "$1"
}

is_archive_replay_idle() {
  is_accepting_writes "$1" || is_replay_blocked "$1" || has_replayed_archive "$1"
}

# Whether the startup process of the node $1 waits for WAL that the archive does not have.
has_replayed_archive() {
  local restored archive position segment name segment_size=$((WAL_SEGMENT_MEGABYTES << 20))
  # A segment that was restored before the wait began has been replayed.
  restored=$(search_log "$1" 'restored log file')
  try_query "$1" "$IDLE_REPLAY_LSN_SQL" && [[ -n $result ]] || return 1
  archive=$(grep -so '_archive[0-9]*' "$1.settings/_restore_command" | head -n 1)
  position=$((0x${result%/*} << 32 | 0x${result#*/}))
  for segment in "$position" $((position + segment_size)); do
    printf -v name '%08X%08X%08X' "$(get_latest_timeline "$1")" \
      $((segment >> 32)) $(((segment & 0xFFFFFFFF) / segment_size))
    [[ -n $archive && -e $archive/$name ]] || return 0
    [[ $restored == *"\"$name\""* ]] || return 1
  done
}

# Whether the node $1 is about to archive a file.
is_archiving() {
  [[ ! -e $1.blocked ]] && compgen -G "$1/pg_wal/archive_status/*.ready" >/dev/null &&
    is_true "$1" "$HAS_ARCHIVER_SQL"
}
