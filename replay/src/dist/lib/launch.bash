# shellcheck shell=bash
# Starts walsim's jar with the JVM options and the cache that suit the command.
# The launchers of a checkout and of a distribution source this file, and call run_walsim.

exit_with_error() {
  echo "walsim: $2" >&2
  exit "$1"
}

# Runs a function under an exclusive lock, so that only one of several concurrent launchers builds a file.
run_locked() {
  (
    if command -v flock >/dev/null; then flock 9; fi
    "$1"
  ) 9<"${BASH_SOURCE[0]}"
}

require_java_25() {
  [[ $("$java" -version 2>&1) =~ version\ \"([0-9]+) && ${BASH_REMATCH[1]} -ge 25 ]] ||
    exit_with_error 2 "$java is older than Java 25: install a newer JDK, or correct JAVA_HOME"
}

has_same_time() {
  [[ -e $1 && ! $1 -nt $2 && ! $1 -ot $2 ]]
}

# A cache has the modification time of its jar, and its log that of the JVM. An upgrade of either may install an older time.
is_aot_cache_current() {
  has_same_time "$aot_cache" "$jar" && has_same_time "$aot_cache.log" "$java"
}

# A failed training run leaves an empty cache file, so that it is not repeated until the jar or the JVM changes.
build_aot_cache() {
  ! is_aot_cache_current || return 0
  local log=$aot_cache.log
  echo "walsim: building $aot_cache, which shortens later starts" >&2
  if ! "$java" "${jvm_options[@]}" ${compile_commands[@]+"${compile_commands[@]}"} -XX:+UseSerialGC \
    "-XX:AOTCacheOutput=$aot_cache.$$" "-Dwalsim.training=$command_group" \
    -jar "$jar" </dev/null 2>&1 | tee "$log" | { grep --line-buffered '^walsim: ' >&2 || true; } || [[ ! -s $aot_cache.$$ ]]; then
    echo "walsim: the AOT training run failed, so commands start without a cache; see $log" >&2
    : >"$aot_cache.$$"
  fi
  touch -r "$java" "$log"
  touch -r "$jar" "$aot_cache.$$"
  mv -f "$aot_cache.$$" "$aot_cache"
}

is_help_or_version() {
  local argument
  [[ ${1:-help} != help ]] || return 0
  for argument in "$@"; do
    case $argument in --help | -h | --version | -V) return 0 ;; esac
  done
  return 1
}

names_node_directory() {
  local argument
  for argument in "$@"; do
    [[ ! -f $argument/walsim.control ]] || return 0
  done
  return 1
}

# Whether the command line reads one directory with a few WAL segments, and then exits.
reads_few_segments() {
  [[ -d ${2:-} && ${3:--} == -* ]] || return 1
  case "$*" in *\ --follow* | *\ -f* | *\ --listen* | *\ --port* | *\ --readers*) return 1 ;; esac
  local segments=("$2"/0???????????????????????*)
  [[ -e ${segments[0]} && ${#segments[@]} -le 4 ]]
}

# Whether the command would end before the optimizing compiler's work could benefit it.
is_short_command() {
  case ${1:-} in
    status | promote) return 0 ;;
    replay | dump) reads_few_segments "$@" ;;
    *) return 1 ;;
  esac
}

# Sets command_group, jvm_options and compile_commands for the command line in its arguments.
choose_jvm_options() {
  jvm_options=(-Dsun.misc.unsafe.memory.access=allow "-Dwalsim.program=$0")
  compile_commands=()
  # For short runs: less inlining gives smaller compilation units, which the JIT compiler finishes sooner.
  inlining_limits=(-XX:FreqInlineSize=100 -XX:InlineSmallCode=1000)

  case ${1:-} in
    replay | dump | conflicts | query | changes | verify | divergence)
      # Commands that read the catalog have their own cache, since their profiles would slow plain redo.
      case "$*" in
        dump*\ --base* | conflicts*\ --base*) command_group=tables ;;
        replay* | dump* | conflicts*) command_group=wal ;;
        *) command_group=tables ;;
      esac
      # The JVM loads every class of its cache at start, so only the cache of nodes has Chronicle Queue.
      ! names_node_directory "$@" || command_group=nodes
      # A large initial heap keeps the collector from copying buffer pages.
      jvm_options+=("${inlining_limits[@]}" -XX:InitialRAMPercentage=15)
      # Inlining the record views lets escape analysis remove their allocation. LauncherTest checks that each
      # pattern still matches a method.
      compile_commands=(
        -XX:CompileCommand=quiet
        '-XX:CompileCommand=inline,walsim.wal.Bytes::*'
        '-XX:CompileCommand=inline,walsim.wal.ByteReader::*'
        '-XX:CompileCommand=inline,walsim.wal.WalRecord::main'
        '-XX:CompileCommand=inline,walsim.wal.BlockRef::data'
        '-XX:CompileCommand=inline,walsim.wal.record.*::of'
        '-XX:CompileCommand=inline,walsim.engine.page.HeapTuple::*'
        '-XX:CompileCommand=inline,walsim.engine.page.HeapEdits::add*'
        '-XX:CompileCommand=dontinline,walsim.standby.BlockRedo::redo'
        '-XX:CompileCommand=dontinline,walsim.engine.page.PageEdits::apply'
      )
      # Decoding and readers make short-lived objects, and reusing a small young generation saves their page faults.
      case "$*" in
        changes* | replay*\ --readers*) [[ ${JAVA_OPTS:-} == *-Xm* ]] || jvm_options+=(-Xmn32m -XX:MaxTenuringThreshold=0) ;;
      esac
      huge_page_mode=/sys/kernel/mm/transparent_hugepage/enabled
      [[ ! -r $huge_page_mode || $(<$huge_page_mode) != *"[madvise]"* ]] || jvm_options+=(-XX:+UseTransparentHugePages)
      ;;
    scenario | explore)
      command_group=scenarios
      jvm_options+=("${inlining_limits[@]}")
      ;;
    *)
      case "$*" in
        *\ --listen* | *\ --port*) command_group=servers ;;
        *) command_group=nodes ;;
      esac
      jvm_options+=("@${BASH_SOURCE[0]%/*}/node.options")
      ;;
  esac
}

# Usage: run_walsim JAR CACHE_DIRECTORY [ARGUMENT...]. Without a writable CACHE_DIRECTORY, it builds no cache.
run_walsim() {
  jar=$1
  local cache_directory=$2
  shift 2
  # In the C locale, the JVM would replace each non-ASCII byte of an argument, such as a table name.
  case ${LC_ALL:-${LC_CTYPE:-${LANG:-C}}} in C | POSIX) export LC_ALL=C.UTF-8 ;; esac

  choose_jvm_options "$@"

  # An ahead-of-time (AOT) cache shortens each start.
  aot_cache=$cache_directory/$command_group.aot
  if ! is_aot_cache_current; then
    require_java_25
    if ! is_help_or_version "$@" && (umask 077 && mkdir -p "$cache_directory") 2>/dev/null && [[ -w $cache_directory ]]; then
      run_locked build_aot_cache
    fi
  fi
  if [[ -s $aot_cache ]] && is_aot_cache_current; then
    jvm_options+=("-XX:AOTCache=$aot_cache" '-Xlog:aot*=off,cds*=off')
  fi

  if is_short_command "$@"; then
    # The training run must not get this option, since it would then record no method profiles.
    jvm_options+=(-XX:TieredStopAtLevel=1)
  else
    jvm_options+=(${compile_commands[@]+"${compile_commands[@]}"})
  fi
  [[ ${JAVA_OPTS:-} == *-XX:+Use*GC* ]] || jvm_options+=(-XX:+UseSerialGC)
  [[ ! -t 1 ]] || jvm_options+=(-Dwalsim.outputTerminal=true)
  [[ ! -t 2 ]] || jvm_options+=(-Dwalsim.terminal=true)
  read -ra user_options <<<"${JAVA_OPTS:-}"

  exec "$java" "${jvm_options[@]}" ${user_options[@]+"${user_options[@]}"} -jar "$jar" "$@"
}

java_command=${JAVA_HOME:+$JAVA_HOME/bin/}java
java=$(command -v "$java_command") || exit_with_error 2 "$java_command was not found: install a JDK 25 or later, or correct JAVA_HOME"
