# shellcheck shell=bash
# What tools/run, tools/test and .ci/run share. Source it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# Not ./build, whose generator and options are the user's own.
build=$root/build-tools
venv=$root/.venv
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}
werror=-DOPTNOISE_WERROR=${OPTNOISE_WERROR:-OFF}
needed=

# need GROUP...: installs what is missing from those groups of packages.txt. Without apt it only
# notes them, for `configure` to list if it fails.
need() {
  local group package description missing=() sudo=()
  while read -r group package description; do
    [[ " $* " == *" $group "* ]] || continue
    needed+="  $description"$'\n'
    if command -v apt-get >/dev/null &&
      [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed* ]]; then
      missing+=("$package")
    fi
  done <"$root/tools/packages.txt"
  ((${#missing[@]})) || return 0

  echo "Installing ${missing[*]}" >&2
  ((EUID == 0)) || sudo=(sudo)
  # One unreachable source fails the update, though the others may have all that we need.
  quietly "${sudo[@]}" apt-get update || true
  quietly "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y --no-install-recommends "${missing[@]}" || {
    echo "Could not install them. As root, run: apt-get install ${missing[*]}" >&2
    return 1
  }
}

# quietly COMMAND...: shows its output, on standard error, only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1 </dev/null) || {
    echo "$output" >&2
    return 1
  }
}

# configure FOLDER [CMAKE_OPTION...]
configure() {
  quietly cmake -S "$root" -G Ninja -B "$@" || {
    printf '\nThe build needs:\n%s' "$needed" >&2
    return 1
  }
}

# Lets the wheel reuse the objects of the main build, which differs from its own only in folder.
share_objects() {
  command -v ccache >/dev/null || return 0
  export CMAKE_CXX_COMPILER_LAUNCHER=ccache CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1
  export CCACHE_DIR=${CCACHE_DIR:-$root/build-cache}
  export CXX=${CXX:-c++} # Python would name the same compiler g++, which the cache tells apart.
}

# requirements NAME...: what pyproject.toml lists for "build", or for an extra or a group.
requirements() {
  python3 - "$root/pyproject.toml" "$@" <<'END'
import sys, tomllib
with open(sys.argv[1], "rb") as file:
    settings = tomllib.load(file)
project = settings["project"]
lists = project["optional-dependencies"] | settings["dependency-groups"]
lists["build"] = settings["build-system"]["requires"] + project["dependencies"]
for name in sys.argv[2:]:
    print(*lists[name], sep="\n")
END
}

# python_tools NAME...: puts .venv first on the path, with those requirements.
python_tools() {
  [[ -x $venv/bin/pip ]] || python3 -m venv "$venv"
  export PATH=$venv/bin:$PATH PIP_DISABLE_PIP_VERSION_CHECK=1
  requirements "$@" >"$venv/requirements.txt"
  pip install --quiet --requirement "$venv/requirements.txt"
}

# Builds the wheel into $build/wheel and installs it, so that tests see what users get.
install_wheel() {
  rm -rf "$build/wheel"
  CMAKE_ARGS=$werror pip wheel --quiet --no-deps --no-build-isolation \
    --config-settings build-dir="$root/build-wheel" --wheel-dir "$build/wheel" "$root"
  pip install --quiet --no-deps --force-reinstall "$build"/wheel/*.whl
}

# test_cpp FOLDER
test_cpp() {
  ctest --test-dir "$1" --parallel "$jobs" --output-on-failure --no-tests=error
}

# test_python FOLDER PYTEST_ARGUMENT...: tests the programs that were built in FOLDER.
test_python() {
  OPTNOISE_BUILD=$1 OPTNOISE=$1/bin/optnoise pytest --quiet "${@:2}"
}

# conda_packages FOLDER PACKAGE...: installs those packages of conda-forge there, unless it has them.
conda_packages() {
  [[ $(cat "$1/asked-for" 2>/dev/null) != "${*:2}" ]] || return 0
  command -v micromamba >/dev/null || {
    echo "This needs micromamba, to install from conda-forge: ${*:2}" >&2
    return 1
  }
  rm -rf "$1"
  quietly micromamba create --yes --override-channels --channel conda-forge --prefix "$@"
  echo "${*:2}" >"$1/asked-for"
}

# link_from_system FOLDER PACKAGE...: links the headers and libraries of those Debian packages into
# FOLDER. A compiler that has its own C library must not see the rest of /usr.
link_from_system() {
  local file
  dpkg-query --listfiles "${@:2}" | grep -E '^/usr/(include|lib)/' | while read -r file; do
    if [[ -d $file ]]; then mkdir -p "$1${file#/usr}"; else ln -sf "$file" "$1${file#/usr}"; fi
  done
}
