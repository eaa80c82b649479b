# shellcheck shell=bash disable=SC2034
# The system packages, by purpose, and how they are installed. Names are those of Debian 12 and Ubuntu 24.04.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/pitside
python=

build_packages=(
    g++ cmake ninja-build pkg-config libfmt-dev libspdlog-dev
    libboost-dev libsqlite3-dev libssl-dev liburing-dev libzstd-dev zlib1g-dev
    libcli11-dev libcpp-jwt-dev libcurl4-openssl-dev libisal-dev libsimdjson-dev libtomlplusplus-dev nlohmann-json3-dev
)
[[ $(uname -m) != x86_64 ]] || build_packages+=(libipsec-mb-dev)
test_packages=(ccache etcd-client etcd-server fuse3 iproute2 mold libgmock-dev libgtest-dev openssl procps python3-venv)
sanitizer_packages=(clang-19 libclang-rt-19-dev)
lint_packages=(clang-19 clang-format-19 clang-tidy-22 git shellcheck)
packaging_packages=(dpkg-dev file patchelf)
package_test_packages=("${packaging_packages[@]}" debootstrap fish git man-db zsh)
deploy_test_packages=(bubblewrap buildah ca-certificates curl debootstrap systemd)
iceoryx_packages=(iceoryx libiceoryx-posh-dev)

# Installs those of the named packages that are missing, and says which first.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "There is no apt here. If the build fails, install your system's equivalents of: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package; do
        [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    echo "Installing: ${missing[*]}" >&2
    if ((EUID != 0)); then
        command -v sudo >/dev/null || fail "there is no sudo here: as root, run apt-get install ${missing[*]}"
        as_root=(sudo)
    fi
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -o DPkg::Lock::Timeout=300 \
        --no-install-recommends "${missing[@]}" >&2
}

# Node.js and Java are often installed by other means than apt, and a browser under another name.
install_node() { command -v npm >/dev/null || install_packages nodejs npm; }
install_maven() { { command -v mvn && command -v javac; } >/dev/null || install_packages maven default-jdk-headless; }
install_chromium() {
    [[ -n ${PITSIDE_CHROMIUM:-} ]] || command -v chromium chromium-browser google-chrome >/dev/null ||
        install_packages chromium
}

# Sets $python to an environment that holds tests/requirements.txt, shared by every checkout.
install_python() {
    local home
    home=$cache/python-$(sha256sum <tests/requirements.txt | cut -c1-16)
    python=$home/bin/python
    [[ ! -e $home/complete ]] || return 0
    echo "Installing tests/requirements.txt into $home" >&2
    python3 -m venv "$home"
    "$python" -m pip install --quiet --disable-pip-version-check -r tests/requirements.txt >&2
    touch "$home/complete"
}
