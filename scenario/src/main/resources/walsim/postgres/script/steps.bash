# The current step is the prefix of its files: command, output, done, and error, rows or tag.
declare step step_command step_count=0 step_deadline printed_output

# Runs a step that must succeed.
run_step() {
  start_step "$@"
  expect_success
}

# Starts the function $1 in the background. $2 is its session or node.
start_step() {
  wait_for_quiescence # if: quiescence
  step_command=("$@")
  step_deadline=$((SECONDS + STEP_TIMEOUT))
  printed_output=
  ! is_session_busy "$@" || fail_scenario "$2 is still blocked, and needs await_step first" # if: wait
  launch_step
}

launch_step() {
  step=_step.$BASHPID.$((++step_count))
  echo "${step_command[*]:0:2}" >"$step.command"
  if [[ ${step_command[0]} != execute_sql ]]; then echo "-- ${step_command[*]}"; fi >"$step.output"
  {
    ("${step_command[@]}") >>"$step.output" 2>&1 || [[ -e $step.error ]] || echo >"$step.error"
    : >"$step.done"
  } </dev/null &
}

# Starts the current step again.
retry_step() {
  ((SECONDS < step_deadline)) || fail_step "the outcome was not the expected one for $STEP_TIMEOUT s"
  delay_poll 0.05
  launch_step
}

# Runs a step that may have any outcome. It is skipped while its session is blocked.
run_step_with_any_outcome() {
  [[ ! -s $2.pending ]] || wait_for_quiescence # if: quiescence
  if is_session_busy "$@"; then
    echo "-- $2 is still blocked, and skips a step"
    step=_skipped
  else
    start_step "$@"
    expect_any_outcome
  fi
}

# Makes the oldest blocked step of the session or node $1 the current step. Fails if there is none.
await_step() {
  local steps=()
  wait_for_quiescence # if: quiescence
  collect_finished_steps "$1" # if: any
  [[ -s $1.pending ]] || return 1
  read -ra steps <"$1.pending"
  step=${steps[0]}
  step_deadline=$((SECONDS + STEP_TIMEOUT))
  printed_output=
  write_pending_steps "$1" "${steps[@]:1}"
  echo "-- await_step $1"
}

write_pending_steps() {
  if (($# > 1)); then echo "${*:2}"; fi >"$1.pending"
}

# Whether the command $@ is SQL for a session that has a blocked step.
is_session_busy() {
  [[ $1 == execute_sql ]] || return 1
  collect_finished_steps "$2" # if: any
  [[ -s $2.pending ]]
}

# A step that may have any outcome needs no await_step.
collect_finished_steps() {
  local step steps=() remaining=() printed_output=
  [[ -s $1.pending ]] || return 0
  read -ra steps <"$1.pending"
  for step in "${steps[@]}"; do
    if [[ -e $step.any && -e $step.done ]]; then wait_for_step; else remaining+=("$step"); fi
  done
  write_pending_steps "$1" "${remaining[@]}"
}

# A step may remain blocked at the end, but must not have failed unless it may have any outcome.
check_pending_steps() {
  local steps=()
  read -rd '' -a steps < <(cat ./*.pending 2>/dev/null)
  for step in "${steps[@]}"; do
    printed_output=
    [[ ! -e $step.done ]] || has_succeeded || [[ -e $step.any ]] ||
      fail_step "it failed with no await_step that expects the error"
  done
}

# Waits for the current step and prints it. An internal error fails the scenario in every case.
wait_for_step() {
  until [[ -e $step.done ]]; do
    ((SECONDS < step_deadline)) || fail_step "it did not finish in $STEP_TIMEOUT s"
    delay_poll 0.005
  done
  print_step
  [[ ! -e $step.error || $(<"$step.error") != XX* ]] || fail_step "the server had an internal error"
}

print_step() {
  local output
  output=$(<"$step.output")
  [[ $output == "$printed_output" ]] || printf '%s\n' "$output"
  printed_output=$output
}

fail_step() {
  print_step
  fail_scenario "$(<"$step.command"): $1"
}

# Ends the calling step with the SQLSTATE $1, which is empty for a node command, and the message $2.
raise_error() {
  printf '%s\n%s\n' "$1" "$2" >"$step.error"
  printf 'ERROR:  %s%s\n' "${1:+$1: }" "$2"
  exit 1
}

# Waits until the current step finishes or is blocked. A blocked step stays for await_step.
is_waiting() {
  local subject steps=()
  delay_poll
  until [[ -e $step.done ]] || is_step_blocked; do
    if ((SECONDS >= step_deadline)); then
      [[ -e $step.any ]] && break
      fail_step "it neither finished nor was blocked in $STEP_TIMEOUT s"
    fi
    delay_poll
  done
  [[ -e $step.done ]] || wait_for_quiescence # if: quiescence
  [[ ! -e $step.done ]] || return 1
  read -r _ subject <"$step.command"
  [[ ! -s $subject.pending ]] || read -ra steps <"$subject.pending"
  write_pending_steps "$subject" "${steps[@]}" "$step"
  print_step
  echo "-- $subject waits"
}

has_succeeded() {
  wait_for_step
  [[ ! -e $step.error ]]
}

has_tag() {
  has_succeeded && [[ $(<"$step.tag") == "$1" ]]
}

# $1 is the SQLSTATE and $2 a part of the message or the detail. Either may be empty.
has_error() {
  local state message
  ! has_succeeded || return 1
  { read -r state; IFS= read -rd '' message; } <"$step.error"
  [[ (-z $1 || $1 == "$state") && $message == *"${2:-}"* ]]
}

# Each argument is a row of the step's last row set, as format_rows prints it. An empty value also
# matches NULL.
has_rows() {
  local row line index expected actual
  has_succeeded && [[ -e $step.rows ]] || return 1
  {
    read -r _
    for row; do
      IFS= read -r line || return 1
      IFS='|' read -ra actual <<<"$line|"
      IFS='|' read -ra expected <<<"$row|"
      ((${#actual[@]} == ${#expected[@]})) || return 1
      for index in "${!actual[@]}"; do
        [[ ${actual[index]} == "${expected[index]}" ]] ||
          [[ ${actual[index]} == '\N' && -z ${expected[index]} ]] || return 1
      done
    done
    ! read -r _
  } < <(format_rows "$step.rows")
}

expect_success() {
  has_succeeded || fail_step "expected success"
}

expect_wait() {
  is_waiting || fail_step "expected a wait"
}

expect_any_outcome() {
  : >"$step.any"
  is_waiting || wait_for_step
}

expect_tag() {
  has_tag "$1" || fail_step "expected the tag $1"
}

expect_error() {
  has_error "$@" || fail_step "expected error${1:+ $1}${2:+ with \"$2\"}"
}

expect_rows() {
  has_rows "$@" || fail_step "expected the rows [${*@Q}]"
}

# Saves the first value of the finished step's last row set, as the psql variable $1.
save_first_value() {
  local value=
  [[ -e $step.done ]] || return 0
  [[ ! -e $step.rows ]] || IFS= read -rd '' value <"$step.rows"
  [[ $value == *$'\036'* ]] || value=
  value=${value#*$'\036'}
  value=${value%$'\n'}
  printf '%s\n' "${value%%[$'\035\036\037']*}" >"_saved.$1"
}

read_saved_value() {
  cat "_saved.$1" 2>/dev/null
}

declare tracks=()

# Waits for the subshells of a race.
wait_for_tracks() {
  local pid
  for pid in "${tracks[@]}"; do
    wait "$pid" || exit 1
  done
  tracks=()
}

# Waits for a line with the text $2 in the log of the node $1. Each call consumes one such line.
expect_log() {
  local deadline=$((SECONDS + STEP_TIMEOUT))
  echo "-- expect_log $*"
  until has_new_log_line "$@"; do
    ((SECONDS < deadline)) || fail_scenario "the log of $1 has no new line with \"$2\""
    delay_poll 0.05
  done
  printf '%s\n' "$2" >>"$1.consumed"
}

expect_no_log() {
  wait_for_quiescence # if: quiescence
  echo "-- expect_no_log $*"
  ! has_new_log_line "$@" || fail_scenario "the log of $1 has a new line with \"$2\""
}

has_new_log_line() {
  local count consumed_count
  count=$(cat "./$1.earlier_log" "./$1.log" 2>/dev/null | grep -acF -e "$2")
  consumed_count=$(grep -acxF -e "$2" "./$1.consumed" 2>/dev/null)
  ((count > ${consumed_count:-0}))
}
