# shellcheck shell=bash
# What the scripts share. Sourcing it moves to the root of the checkout.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

# What a private X11 desktop is made of.
# shellcheck disable=SC2034  # for the scripts that source this file
X11_PACKAGES=(xvfb openbox dbus at-spi2-core wmctrl fonts-dejavu-core)

say() { printf '%s\n' "$*" >&2; }

# Installs those of the given Debian packages that are missing, and says which.
need_packages() {
    if ! command -v apt-get >/dev/null; then
        say "This is not Debian or Ubuntu. If something is missing below, install what your system calls: $*"
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    say "Installing: ${missing[*]}"
    if ((EUID != 0)); then
        command -v sudo >/dev/null || { say "There is no sudo. Install them as root, then run this again."; exit 1; }
        as_root=(sudo)
    fi
    # Scripts run side by side, and apt does not wait for the lock on its lists.
    local apt=("${as_root[@]}" flock /etc/apt env DEBIAN_FRONTEND=noninteractive
        apt-get -qq -o DPkg::Lock::Timeout=600 -o Acquire::Retries=5)
    "${apt[@]}" update || say "Some package lists could not be updated; trying with the old ones."
    "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null
}

# Installs a requirements file into a virtual environment, unless it is there already.
need_python() {
    local venv=$1 requirements=$2
    cmp -s "$requirements" "$venv/requirements.txt" && return
    say "Installing $requirements into $venv"
    python3 -m venv --clear "$venv"
    "$venv/bin/pip" install --quiet --disable-pip-version-check --requirement "$requirements"
    cp "$requirements" "$venv/requirements.txt"
}

# Makes a folder with packages from conda-forge. Scripts take turns, since they share its cache.
conda_create() {
    flock scripts micromamba create --yes --quiet --channel conda-forge --prefix "$@"
}

# Installs one version of a program from conda-forge outside the checkout, unless it is there, and prints its path.
conda_tool() {
    local tool=$1 version=$2 root=${XDG_CACHE_HOME:-$HOME/.cache}/aipm-ci/$1-$2
    if [[ ! -x $root/bin/$tool ]]; then
        say "Installing $tool $version into $root"
        rm -rf "$root"
        conda_create "$root" "$tool=$version" >&2 || return
    fi
    echo "$root/bin/$tool"
}

# The same for a cargo tool, which is built if conda-forge cannot give it.
cargo_tool() {
    local tool=$1 version=$2 root=${XDG_CACHE_HOME:-$HOME/.cache}/aipm-ci/$1-$2
    conda_tool "$tool" "$version" && return
    # Optimising the tool would take far longer than running it does.
    CARGO_PROFILE_RELEASE_OPT_LEVEL=0 CARGO_PROFILE_RELEASE_LTO=off CARGO_PROFILE_RELEASE_CODEGEN_UNITS=16 \
        cargo install --quiet --locked --root "$root" "$tool@$version" >&2 || return
    echo "$root/bin/$tool"
}
