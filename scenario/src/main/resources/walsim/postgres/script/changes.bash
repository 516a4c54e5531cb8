# Consumes the slot $2 of the node $1 with pgoutput, for the list of publications $3 or else for
# all. Each row has a change, a table or a GID, and as many values as the widest table.
read_slot_changes() {
  local publications=${3:-} message hex field rows=() row column_count=0 separators text
  local -A table_names=()
  is_running "$1" || raise_error 08001 'could not connect to server'
  [[ -n $publications ]] || { query_node "$1" "$ALL_PUBLICATIONS_SQL"; publications=$result; }
  query_node "$1" "$SLOT_CHANGES_SQL" "$(quote_literal "$2")" "$(quote_literal "$publications")"
  while read -r message; do
    hex=${message#\\x}
    [[ -z $hex ]] || decode_message
  done <<<"$result"
  ((${#table_names[@]} > 0)) || column_count=2
  text=$'change\037name\037values'
  for row in "${rows[@]}"; do
    separators=${row//[!$'\037']/}
    while ((${#separators} <= column_count)); do row+=$'\037\035' separators+=$'\037'; done
    text+=$'\036'$row
  done
  printf '%s\n' "$text" >"$step.rows"
  format_rows "$step.rows"
}

# Decodes the message in hex, with the variables of read_slot_changes.
decode_message() {
  local type oid count old_kind
  read_text 1 && type=$field
  case $type in
    R)
      read_integer 4 && oid=$field
      read_string && read_string && table_names[$oid]=$field
      read_integer 1 && read_integer 2
      ((field <= column_count)) || column_count=$field
      ;;
    I) read_integer 4 && oid=$field && read_text 1 && read_tuple insert ;;
    D) read_integer 4 && oid=$field && read_text 1 && read_tuple delete ;;
    U)
      read_integer 4 && oid=$field && read_text 1 && old_kind=$field
      [[ $old_kind != K ]] || { read_tuple 'old key' && read_text 1; }
      [[ $old_kind != O ]] || { read_tuple 'old row' && read_text 1; }
      read_tuple update
      ;;
    T)
      read_integer 4 && count=$field && read_integer 1
      while ((count-- > 0)); do read_integer 4 && rows+=($'truncate\037'"${table_names[$field]}"); done
      ;;
    # The GID follows the flags, two LSNs, one or two timestamps and the xid.
    P) hex=${hex:58} && read_string && rows+=($'prepare\037'"$field") ;;
    K) hex=${hex:58} && read_string && rows+=($'commit prepared\037'"$field") ;;
    r) hex=${hex:74} && read_string && rows+=($'rollback prepared\037'"$field") ;;
  esac
}

# Adds a row for the change $1 of the table oid.
read_tuple() {
  local row=$1$'\037'${table_names[$oid]} count
  read_integer 2
  for ((count = field; count > 0; count--)); do
    read_text 1
    if [[ $field == t ]]; then read_integer 4 && read_text "$field"; else field=$'\035'; fi
    row+=$'\037'$field
  done
  rows+=("$row")
}

# Moves an integer of $1 bytes from hex to field.
read_integer() {
  field=$((0x${hex:0:$1*2}))
  hex=${hex:$1*2}
}

# Moves a text of $1 bytes from hex to field.
read_text() {
  local index escapes=
  for ((index = 0; index < $1 * 2; index += 2)); do escapes+=\\x${hex:index:2}; done
  printf -v field %b "$escapes"
  hex=${hex:$1*2}
}

# Moves a text that ends with a zero byte from hex to field.
read_string() {
  local length=0
  until [[ ${hex:length*2:2} == @(00|) ]]; do length=$((length + 1)); done
  read_text "$length"
  hex=${hex:2}
}
