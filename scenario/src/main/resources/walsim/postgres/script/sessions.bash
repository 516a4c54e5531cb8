declare -A node_of_session=()

# Declares the session $1 on the node $2. It connects at its first statement.
add_session() {
  node_of_session[$1]=$2
}

# Sends the statements $2... to the session $1, one at a time, up to the first error.
execute_sql() {
  local session=$1 node=${node_of_session[$1]} statement sent_count=0
  shift
  for statement; do
    printf '%s@%s=> %s;\n' "$session" "$node" "$statement"
    ((sent_count++ > 0)) || connect_session
    load_saved_values "$statement" # if: variable
    send_statement "$statement"
  done
}

# Opens the reply and the input of the session's psql as descriptors 3 and 4. It starts a new psql
# if there is none, or if the node went down while the session had no open transaction.
connect_session() {
  local is_new=false
  if ! [[ -e $session.pid ]] || ! { [[ -e $session.in_transaction ]] || is_same_incarnation; }; then
    is_new=true
    disconnect_session
    mkfifo "$session.reply" "$session.input"
  fi
  exec 3<>"$session.reply" 4<>"$session.input"
  $is_new || return 0
  cp "$node.incarnation" "$session.incarnation"
  {
    PGAPPNAME=$session run_psql "$node" -F $'\037' -R $'\036' -P null=$'\035' -P footer=off
    echo "$work_directory exited"
  } <&4 >&3 2>&3 &
  printf '%s\n' "select pg_backend_pid() \\g (tuples_only=on) $session.pid" >&4
  read_reply
}

is_same_incarnation() {
  is_running "$node" && [[ $(<"$session.incarnation") == "$(<"$node.incarnation")" ]]
}

disconnect_session() {
  [[ ! -p $session.input ]] || printf '\\q\n' 1<>"$session.input"
  rm -f "$session".{input,reply,pid,in_transaction}
}

# Sets the psql variables that the statement $1 refers to.
load_saved_values() {
  local file
  for file in _saved.*; do
    [[ $1 != *":'${file#*.}'"* ]] || printf '%s\n' "\\set ${file#*.} \`cat $file\`" >&4
  done
}

# Executes the statement $1, and records its tag and its rows.
send_statement() {
  local reply row_count tag
  printf '%s\n\\g %s\n' "$1" "$step.result" >&4
  track_transaction "$1"
  read_reply
  tag=${reply%$'\n'}
  tag=${tag##*$'\n'}
  [[ $tag != BEGIN && $tag != 'START TRANSACTION' ]] || : >"$session.in_transaction"
  if [[ -e $step.result ]]; then
    [[ ${1,,} != copy* ]] || convert_copy_data # if: copy
    mv "$step.result" "$step.rows"
    format_rows "$step.rows"
    echo "($row_count row(s))"
    # psql does not print the tag of a query.
    [[ $tag =~ ^(INSERT|UPDATE|DELETE|MERGE|COPY)\ [0-9] ]] || case ${1,,} in
      fetch*) tag="FETCH $row_count" ;;
      show*) tag=SHOW ;;
      explain*) tag=EXPLAIN ;;
      *) tag="SELECT $row_count" ;;
    esac
  fi
  echo "$tag" >"$step.tag"
}

# Makes each line that COPY TO STDOUT has written a row of one column.
convert_copy_data() {
  local lines
  mapfile -t lines <"$step.result"
  lines=(copy "${lines[@]}")
  (IFS=$'\036' && printf '%s\n' "${lines[*]}") >"$step.result"
}

# psql does not report the transaction status. These statements end a transaction even if they fail.
track_transaction() {
  local ending='^(commit|end|rollback|abort|prepare[[:space:]]+transaction)([[:space:]]|$)'
  local continuing='^[a-z[:space:]]*[[:space:]](to|prepared|and[[:space:]]+chain)([^a-z]|$)'
  [[ ! ${1,,} =~ $ending || ${1,,} =~ $continuing ]] || rm -f "$session.in_transaction"
}

# Reads and prints what psql writes for one statement, and sets reply and row_count. An error ends
# the step. The last line starts with the directory's random name, so that no data looks like it.
read_reply() {
  local line state
  printf '%s\n' "\\echo $work_directory :ROW_COUNT :SQLSTATE" >&4
  reply=
  while IFS= read -r line <&3 && [[ $line != "$work_directory "* ]]; do
    reply+=$line$'\n'
  done
  printf '%s' "$reply"
  read -r _ row_count state <<<"$line"
  [[ $state != 00000 ]] || return 0
  # psql has no SQLSTATE for an error of its own, and may continue after it lost its connection.
  if [[ ${#state} != 5 || $'\n'$reply == *$'\nFATAL:  '* ]]; then
    record_lost_connection
  else
    { echo "$state"; extract_message "$reply"; } >"$step.error"
  fi
  exit 1
}

# Prints the message and the detail of the error in the psql output $1.
extract_message() {
  awk '/^(LINE [0-9]+|HINT|QUERY|CONTEXT|LOCATION|[A-Z]+ NAME): / { is_kept = 0 }
    sub(/^(psql: .*)?(ERROR|FATAL|PANIC):  ([0-9A-Z]+: )?/, "") { is_kept = has_error = 1 }
    has_error && sub(/^DETAIL:  /, "") { is_kept = 1 }
    is_kept' <<<"$1"
}

# Derives the step's error from the last output of psql, which has no SQLSTATE for a failed attempt
# to connect.
record_lost_connection() {
  local state message
  message=$(extract_message "$reply")
  if [[ $reply =~ (ERROR|FATAL|PANIC):\ \ ([0-9A-Z]{5}): ]]; then
    state=${BASH_REMATCH[2]}
  elif [[ -e $session.pid ]]; then
    state=08006 message='server closed the connection unexpectedly'
  else
    case $message in
      'the database system'*) state=57P03 ;;
      *'too many'*) state=53300 ;;
      *) state=08001 message=${message:-could not connect to server} ;;
    esac
  fi
  # Whether a stopping server sends its error before it closes the connection is a race.
  if [[ $state == 57P02 ]] || { [[ $state == 57P01 ]] && ! is_same_incarnation; }; then
    state=08006 message+=$'\n'"$node is shutting down"
  fi
  [[ $state != 08* ]] || is_running "$node" || message+=$'\n'$(consume_exit_reason "$node")
  # A backend sends its FATAL error before it releases its locks and its snapshot.
  while has_backend; do delay_poll; done
  disconnect_session
  printf '%s\n%s\n' "$state" "$message" >"$step.error"
}

has_backend() {
  [[ -e $session.pid ]] && is_same_incarnation &&
    is_true "$node" 'count(*) > 0 from pg_stat_activity where pid = %s' "$(<"$session.pid")"
}

# Prints the result file $1: the column names and then the rows, with | between the values. The
# escapes are those of COPY: \N is NULL, and \\, \n and \174 are a backslash, a newline and a |.
format_rows() {
  local text backslash=\\
  IFS= read -rd '' text <"$1"
  text=${text%$'\n'}
  text=${text//"$backslash"/"$backslash$backslash"}
  text=${text//$'\n'/"${backslash}n"}
  text=${text//|/"${backslash}174"}
  text=${text//$'\035'/"${backslash}N"}
  text=${text//$'\037'/|}
  printf '%s\n' "${text//$'\036'/$'\n'}"
}

terminate_backend() {
  local session=$1 node=${node_of_session[$1]}
  require_backend
  while has_backend; do
    is_true "$node" 'pg_terminate_backend(%s)' "$(<"$session.pid")"
    delay_poll
  done
}

# Sends SIGKILL to the backend of the session $1, and waits for the node's crash recovery.
kill_backend() {
  local session=$1 node=${node_of_session[$1]} restart_count
  require_backend
  restart_count=$(grep -ac "$CRASH_RESTART_MESSAGE" "$node.log")
  echo "$step" >"$node.incarnation"
  kill -KILL "$(<"$session.pid")"
  until (($(grep -ac "$CRASH_RESTART_MESSAGE" "$node.log") > restart_count)); do
    require_healthy "$node"
    delay_poll
  done
  wait_for_node "$node" is_accepting_connections
}

require_backend() {
  has_backend || raise_error '' "$session is not connected, so it has no backend"
}

# Makes the session $1 wait at the injection point $2.
hold_session() {
  execute_sql "$1" "$(format_sql "$ATTACH_LOCAL_POINT_SQL" "$2")"
}

# Makes every process of the node $1 wait at the injection point $2.
hold_node() {
  query_node "$1" "$ATTACH_POINT_SQL" "$2"
}

# Detaches the injection point $2 of the node $1, and then wakes the process that waits there.
release_point() {
  try_query "$1" "$DETACH_POINT_SQL" "$2"
  try_query "$1" "$WAKE_UP_POINT_SQL" "$2" || true
}
