# shellcheck shell=bash
# Sourced by the scripts beside it. Written for bash 3.2, which is what macOS has.

set -euo pipefail

root=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd)
java=${JAVA_HOME:+$JAVA_HOME/bin/}java
conda_tools=${XDG_CACHE_HOME:-${HOME:-$root/target}/.cache}/corral
PATH=$PATH:/usr/sbin:$conda_tools/redis-server/bin:$conda_tools/shellcheck/bin:$conda_tools/postgresql/bin
PATH=$PATH:$conda_tools/prometheus/bin:$conda_tools/pgbouncer/bin

say() { printf '%s\n' "$*" >&2; }
has() { command -v "$1" >/dev/null; }

fail() {
  say "${0##*/}: $1"
  exit "${2:-1}"
}

# For a script without options: help_only USAGE "$@"
help_only() {
  case ${2:-} in
    '') ;;
    -h | --help) printf '%s\n' "$1" && exit 0 ;;
    *) fail "unknown argument $2; try --help" 2 ;;
  esac
}

# set_trace FILE: checks the value of --trace, and puts it in `trace`.
set_trace() {
  [ -z "${trace:-}" ] || fail "--trace is given twice; it takes one FILE" 2
  [ -n "$1" ] || fail "--trace needs a FILE" 2
  [ -e "$1" ] || fail "$1 does not exist" 2
  trace=$1
}

need_jdk() {
  local javac=${java}c version
  version=$("$javac" -version 2>&1 | sed -n 's/^javac \([0-9]*\).*/\1/p') || true
  [ "${version:-0}" -ge 17 ] || fail "$javac is missing or too old; install JDK 17 or later, or set JAVA_HOME"
}

# need PROGRAM FORMULA: ends the script unless it can be obtained.
need() {
  obtain "$@" || fail "$1 is not on PATH, and could not be installed with apt, Homebrew or conda; install it by hand"
}

# With the module xkey, which Debian packages apart.
need_varnish() {
  need varnishd varnish varnish
  if has apt-get && ! dpkg-query --show --showformat='${Status}' varnish-modules 2>/dev/null | grep -q 'ok installed'; then
    say "Installing varnish-modules with apt."
    install_with_apt varnish-modules || fail "varnish-modules could not be installed; install it by hand"
  fi
}

# Puts PostgreSQL's server on PATH, which Debian and Homebrew leave it off, or ends the script.
need_postgres() {
  find_postgres || obtain initdb postgresql@17 postgresql || find_postgres ||
    fail "PostgreSQL is not on PATH, and could not be installed with apt, Homebrew or conda; install version 14 or later by hand"
}

find_postgres() {
  local bin newest=''
  has initdb && return
  for bin in /usr/lib/postgresql/*/bin {/opt/homebrew,/usr/local,/home/linuxbrew/.linuxbrew}/opt/postgresql@*/bin; do
    if [ -x "$bin/initdb" ]; then newest=$bin; fi
  done
  [ -n "$newest" ] && PATH=$PATH:$newest
}

# obtain PROGRAM FORMULA [PACKAGE]: takes it from PATH, or else installs the system's own build.
# Homebrew calls it FORMULA; Debian and conda-forge call it PACKAGE, by default the program's name.
obtain() {
  local program=$1 formula=$2 package=${3:-$1} conda
  has "$program" && return
  conda=$(command -v micromamba || command -v mamba || command -v conda || true)
  if has apt-get && { [ "$(id -u)" = 0 ] || has sudo; }; then
    say "$program is not on PATH: installing it with apt."
    install_with_apt "$package"
  elif has brew; then
    say "$program is not on PATH: installing $formula with Homebrew."
    brew install "$formula" >&2
  elif [ -n "$conda" ]; then
    say "$program is not on PATH: installing it from conda-forge into $conda_tools/$package."
    "$conda" create --yes --prefix "$conda_tools/$package" \
      --override-channels --channel conda-forge "$package" >&2
  fi || true
  has "$program"
}

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

install_with_apt() {
  # One unreachable source fails the update, though the package may come from another.
  as_root apt-get -qq update >&2 || true
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq -o DPkg::Lock::Timeout=120 install --no-install-recommends "$1" >/dev/null || return
  case $1 in
    redis-server) turn_off redis-server Redis 6379 ;;
    varnish) turn_off varnish Varnish 6081 ;;
    nginx-light) turn_off nginx nginx 80 ;;
    postgresql) turn_off postgresql PostgreSQL 5432 ;;
    pgbouncer) turn_off pgbouncer PgBouncer 6432 ;;
    prometheus) turn_off prometheus Prometheus 9090 ;;
  esac
}

# turn_off SERVICE NAME PORT
turn_off() {
  say "The package brings a $2 service, which Corral's scripts do not use: turning it off."
  if [ -d /run/systemd/system ]; then
    as_root systemctl disable --now "$1" >&2
  else
    as_root service "$1" stop >&2
    as_root update-rc.d "$1" disable >&2
  fi || say "That failed: a $2 service may be running on port $3."
}

# Runs a command in a process group of its own, which ends when this script does, however it does.
supervise() {
  local status=0 script=$$
  set -m
  (
    set +m
    # No trap runs after kill -9, so the group also watches the script.
    (
      while kill -0 "$script"; do sleep 1; done
      kill -TERM 0
    ) >/dev/null 2>&1 &
    exec "$@"
  ) </dev/null &
  group=$!
  set +m
  trap 'end_group; exit 129' HUP
  trap 'end_group; exit 130' INT
  trap 'end_group; exit 143' TERM
  wait "$group" || status=$?
  end_group
  trap - HUP INT TERM
  return "$status"
}

end_group() {
  local tenths=0
  kill -TERM -- "-$group" || return 0
  while kill -0 -- "-$group" && [ $((tenths += 1)) -le 100 ]; do sleep 0.1; done
  kill -KILL -- "-$group" || true
} 2>/dev/null

maven() {
  # The wrapper and .mvn/jvm.config are found from the working directory.
  cd "$root"
  supervise ./mvnw --batch-mode --no-transfer-progress "$@"
  cd "$OLDPWD"
}

# Installs the library and compiles cluster-test, unless nothing has changed since the last time.
build() {
  local stamp=$root/cluster-test/target/built
  if [ -f "$stamp" ] && [ -f "$root/target/corral-node.jar" ] &&
    [ -z "$(find "$root"/{pom.xml,{src/*,cluster-test}/pom.xml,{src/*,cluster-test}/src/main} -newer "$stamp")" ]; then
    return
  fi
  say "Building. The first build also downloads Maven and the dependencies..."
  maven --quiet -Pcluster-test install -Dmaven.{test,javadoc,source}.skip >&2
  touch "$stamp"
}

# What scripts/catalog and scripts/drill need: `launch`, the servers, and examples/catalog compiled.
prepare_catalog() {
  local example=$root/examples/catalog
  prepare_launch
  need_postgres
  need_varnish
  if [ ! -f "$example/target/built" ] ||
    [ -n "$(find "$root/pom.xml" "$example"/{pom.xml,src} -newer "$example/target/built")" ]; then
    say "Building examples/catalog..."
    maven --quiet --file examples/catalog/pom.xml compile >&2
    touch "$example/target/built"
  fi
}

# Sets the array `launch` to a java command line, without a main class, for cluster-test's programs.
prepare_launch() {
  need_jdk
  need redis-server redis
  build
  # shellcheck disable=SC2034 # Its callers use it.
  launch=("$java" "-Dcorral.checkout=$root"
    -cp "$root/cluster-test/target/classes:$(cat "$root/cluster-test/target/classpath")")
}
