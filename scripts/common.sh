# Shared by ./dev and the scripts beside this file, which run from the repository's root.

CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/tickscope
# Debian's Python packages belong to the system's interpreter, which need not be first on PATH.
PYTHON=python3
[ -f /etc/debian_version ] && PYTHON=/usr/bin/python3

step() { printf '\n== %s\n' "$*" >&2; }

# show COMMAND...: runs it under a heading that a reader can copy.
show() {
  step "$*"
  "$@"
}

die() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

is_debian() {
  grep -qs '^ID=debian' /etc/os-release
}

apt_uris() {
  apt-get indextargets --no-release-info --format '$(REPO_URI)'
}

debian_mirror() {
  sed -n 's|/debian/$|/debian|;T;p;q' <<<"$(apt_uris)" | grep . || die "this needs a Debian mirror in apt's sources"
}

security_source() {
  echo "deb $(debian_mirror)-security bookworm-security main"
}

# install_packages PACKAGE...: on Debian, installs those that are missing; elsewhere, says what is needed.
install_packages() {
  if [ "$(uname)" = Darwin ]; then
    echo "If a step fails, run \`brew bundle --file scripts/Brewfile\`, and see docs/install.md for libiberty." >&2
    return
  fi
  if ! is_debian; then
    printf 'This is not Debian. If a step fails, install the equivalents of: %s\n' "$*" >&2
    return
  fi
  local package missing=() as_root=()
  for package; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  if [ "$(id -u)" != 0 ]; then
    command -v sudo >/dev/null || die "as root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  step "Installing ${missing[*]}"
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq) sources
  if grep -q '^VERSION_CODENAME=bookworm' /etc/os-release && [[ $(apt_uris) != *security* ]]; then
    echo "Debian 12 has LLVM 22 in its security suite, which apt's sources lack. It is used for this once." >&2
    sources=$(mktemp)
    { cat /etc/apt/sources.list 2>/dev/null || true; security_source; } >"$sources"
    # Only for what is nowhere else: other updates from there would block later installs without it.
    apt+=(-o Dir::Etc::SourceList="$sources" -o APT::Default-Release=bookworm)
  fi
  "${apt[@]}" update >&2 || echo "Some package lists could not be updated; going on." >&2
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >&2
  rm -f "${sources:-}"
}

PACKAGE_LISTS=(scripts/packages.txt src/*/packages.txt)

# need STEP...: installs the packages that those lists name for building, and for these steps.
need() {
  local steps="build $*"
  steps=${steps/test/demo package test}
  local node="nodejs npm"
  # Node from another source brings its own npm, and conflicts with Debian's. A source archive builds without any.
  if command -v npm >/dev/null || [[ $# = 0 && -d prebuilt/viewer ]]; then
    node=
  fi
  install_packages $(sed -nE "s/^($(echo $steps | tr ' ' '|')) //p" "${PACKAGE_LISTS[@]}") $node
}

# conda_create FOLDER PACKAGE...: installs from conda-forge. Without micromamba it says what is skipped and fails.
conda_create() {
  if ! command -v micromamba >/dev/null; then
    printf 'SKIPPED: all that needs %s. Install micromamba for that.\n' "$2" >&2
    return 2
  fi
  rm -rf "$1"
  micromamba create -y -q -p "$1" -c conda-forge "${@:2}" >&2 || return 1
}

# conda_once FOLDER PACKAGE...: as conda_create, unless an earlier call has got to its end.
conda_once() {
  [ ! -e "$1/complete" ] || return 0
  step "Installing ${*:2} into $1"
  conda_create "$@" || return
  touch "$1/complete"
}

# conda_tool PACKAGE: prints the folder of a tool that Debian 12 lacks.
conda_tool() {
  local folder=$CACHE/conda/$1
  [ -d "$folder/conda-meta" ] && [ -e "$folder/bin/$1" ] || conda_create "$folder" "$1" || return
  echo "$folder"
}

# may_skip: follows a failure of those three. CI skips nothing.
may_skip() {
  [ $? = 2 ] && [ "${CI:-}" != true ] || die "the step above has failed"
}

# build_in FOLDER CMAKE_FLAG...: builds $NINJA_TARGET, or everything, of the project in $SOURCE or here.
build_in() {
  local folder=$1
  shift
  cmake -S "${SOURCE:-.}" -B "$folder" -G Ninja --log-level=WARNING --no-warn-unused-cli \
    -DPython3_EXECUTABLE="$(command -v "$PYTHON")" "$@" >/dev/null
  ninja -C "$folder" --quiet ${NINJA_TARGET:-} >&2
}

# sysroot_flags SYSROOT: makes this machine's compiler use another C library. Debian's would find its own first.
sysroot_flags() {
  echo "--sysroot=$1 -B$1/usr/lib64 -L$1/usr/lib64 -L$1/lib64"
}

# private_apt FOLDER ARGUMENT...: apt-get with lists of its own, so that the system's stay as they are.
private_apt() {
  apt-get -qq -o Dir::Etc::SourceList="$1/sources.list" -o Dir::Etc::SourceParts=- -o Dir::State="$1" \
    -o Dir::State::status="$1/status" -o Dir::Cache="$1" -o APT::Sandbox::User="$(id -un)" -o Acquire::Languages=none \
    "${@:2}"
}

# private_apt_sources FOLDER "TYPE SUITE"...: sets that folder up.
private_apt_sources() {
  local mirror source
  mirror=$(debian_mirror) || exit
  mkdir -p "$1"/{lists,archives}/partial
  touch "$1/status"
  for source in "${@:2}"; do
    echo "${source% *} [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror ${source#* } main"
  done >"$1/sources.list"
  private_apt "$1" update
}
