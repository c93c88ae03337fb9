# Shared by ./dev and the scripts beside this file, which run from the repository's root.

CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/tickscope
# Debian's Python packages belong to the system's interpreter, which need not be first on PATH.
PYTHON=python3
[ -f /etc/debian_version ] && PYTHON=/usr/bin/python3

step() { printf '\n== %s\n' "$*" >&2; }

die() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

# install_packages PACKAGE...: on Debian, installs those that are missing; elsewhere, names them.
install_packages() {
  if ! grep -qs '^ID=debian' /etc/os-release; then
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
  "${as_root[@]}" apt-get update -qq >&2 || echo "Some package lists could not be updated; going on." >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# need STEP...: installs the packages that scripts/packages/ lists for these steps.
need() {
  local steps="$*"
  # Node from another source brings its own npm, and conflicts with Debian's.
  install_packages $(sed -nE "s/^(${steps// /|}) //p" scripts/packages/*.txt) $(command -v npm >/dev/null || echo nodejs npm)
}

# conda_tool PACKAGE: prints the folder of a tool that Debian 12 lacks, installing it from conda-forge.
# Without micromamba it says what is skipped and fails.
conda_tool() {
  local folder=$CACHE/conda/$1
  if [ ! -d "$folder/conda-meta" ] || [ ! -e "$folder/bin/$1" ]; then
    if ! command -v micromamba >/dev/null; then
      printf 'SKIPPED: the checks that need %s. Install micromamba to run them.\n' "$1" >&2
      return 2
    fi
    rm -rf "$folder"
    micromamba create -y -q -p "$folder" -c conda-forge "$1" >&2 || return 1
  fi
  echo "$folder"
}

# may_skip: follows a conda_tool that failed. CI skips nothing.
may_skip() {
  [ $? = 2 ] && [ "${CI:-}" != true ] || die "a tool from conda-forge could not be installed"
}

# build_in FOLDER CMAKE_FLAG...: builds $NINJA_TARGET, or everything.
build_in() {
  local folder=$1
  shift
  cmake -S . -B "$folder" -G Ninja --log-level=WARNING "$@" >/dev/null
  ninja -C "$folder" --quiet ${NINJA_TARGET:-} >&2
}
