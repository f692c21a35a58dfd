# shellcheck shell=bash
# Finds a JDK and builds target/command, for ./ferry and scripts/bundle. Messages go to stderr.

fail() {
  echo "ferry: $*" >&2
  exit 2
}

# Prints the home of a JDK of version 25 or later. FERRY_JAVA_HOME, if set, is the only candidate.
find_jdk() {
  local home version candidates=("${FERRY_JAVA_HOME:-}")
  if [[ -z ${FERRY_JAVA_HOME:-} ]]; then
    home=$(readlink -f "$(command -v javac)" 2>/dev/null) || true
    candidates=("${JAVA_HOME:-}" "${home%/bin/javac}" /usr/lib/jvm/* /usr/lib64/jvm/* /usr/java/*
      /opt/java/* /opt/*jdk* ~/.sdkman/candidates/java/* ~/.jdks/*
      {,~}/Library/Java/JavaVirtualMachines/*/Contents/Home)
  fi
  for home in "${candidates[@]}"; do
    [[ -x $home/bin/javac && -r $home/release ]] || continue
    version=$(sed -n 's/^JAVA_VERSION="\([0-9]*\).*/\1/p' "$home/release")
    if ((${version:-0} >= 25)); then
      (cd "$home" && pwd)
      return
    fi
  done
  fail "No JDK 25 was found${FERRY_JAVA_HOME:+ in FERRY_JAVA_HOME, $FERRY_JAVA_HOME}." \
    "Install one (https://adoptium.net, or 'sdk install java 25-tem') and set" \
    "${FERRY_JAVA_HOME:+FERRY_}JAVA_HOME to its folder."
}

# Folders count as sources, so that deleting a file makes the build stale too.
is_fresh() {
  local root=$1 stamp=$1/target/command/stamp
  # The TCK carries the specification.
  local sources=("$root"/{pom.xml,docs/specification.md} "$root"/*/{pom.xml,src/main})
  sources+=("$root"/extensions/*/{pom.xml,src/main})
  [[ -e $stamp && -z $(find "${sources[@]}" -newer "$stamp" -print -quit) ]]
}

# Of several processes that start together, as under mpirun, one builds and the others wait.
build_if_stale() {
  local root=$1 jdk=$2
  is_fresh "$root" && return
  { mkdir -p "$root/target" && : >>"$root/target/command.lock"; } 2>/dev/null ||
    fail "The command must be built, but $root/target cannot be written."
  (
    if command -v flock >/dev/null; then flock 9; fi
    is_fresh "$root" || build "$root" "$jdk" 9>&-
  ) 9>>"$root/target/command.lock"
}

build() {
  local root=$1 jdk=$2
  local next=$root/target/command.next log=$root/target/command.log
  command -v mvn >/dev/null ||
    fail "Maven is needed to build the command. Install it: apt-get install maven"
  echo "ferry: building the command with Maven (log: $log)" >&2
  rm -rf "$next" "$root/cli/target/lib"
  mkdir -p "$next/bin"
  # Stamped first, so that a file edited during the build is newer.
  touch "$next/stamp"
  # For reports that come back from another machine. It stays empty outside a git clone.
  git -C "$root" describe --always --dirty >"$next/revision" 2>/dev/null || true
  # Maven gets no stdin, which may hold the data for `selftest --file -`.
  if ! (cd "$root" && JAVA_HOME=$jdk mvn -B -ntp -Dmaven.test.skip=true -pl cli -am package) \
    </dev/null >"$log" 2>&1; then
    grep -m 10 ERROR "$log" >&2 || tail "$log" >&2
    fail "The build failed. Its log is $log"
  fi
  mv "$root/cli/target/lib" "$next/lib"
  cp "$root/cli/target/ferry-cli.jar" "$next/lib"
  cp "$root/cli/src/main/sh/ferry" "$next/bin"
  rm -rf "$root/target/command"
  mv "$next" "$root/target/command"
}
