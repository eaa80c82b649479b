# shellcheck shell=bash disable=SC2034
# The system packages, by purpose, and how they are installed. Names are those of Debian 12 and Ubuntu 24.04.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/pitside
python=
module_python=

build_packages=(
    g++ cmake ninja-build pkg-config libfmt-dev libspdlog-dev
    libboost-dev libsqlite3-dev libssl-dev liburing-dev libzstd-dev zlib1g-dev
    libcli11-dev libcurl4-openssl-dev libisal-dev libsimdjson-dev libtomlplusplus-dev
    libpq-dev librdkafka-dev libzip-dev
)
[[ $(uname -m) != x86_64 ]] || build_packages+=(libipsec-mb-dev)
test_packages=(
    ccache etcd-client etcd-server fuse3 iproute2 mold libfaketime libgmock-dev libgtest-dev
    libquickfix-dev openssl procps python3-venv
)
sanitizer_packages=(clang-19 libclang-rt-19-dev)
lint_packages=(clang-19 clang-format-19 clang-tidy-22 git libclang-rt-22-dev shellcheck)
packaging_packages=(dpkg-dev file patchelf)
package_test_packages=("${packaging_packages[@]}" debootstrap fish git man-db zsh)
deploy_test_packages=(bubblewrap buildah ca-certificates curl debootstrap systemd)
iceoryx_packages=(iceoryx libiceoryx-posh-dev)

# Prints those of the named packages that are not installed, one a line.
missing_packages() {
    local package
    for package; do
        [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || echo "$package"
    done
}

has_python_headers() { [[ -e $("$1" -c 'import sysconfig; print(sysconfig.get_path("include"))')/Python.h ]]; }

# What `pip install` lacks to build for the Python $1.
missing_for_pip() {
    missing_packages "${build_packages[@]}" | grep -vx -e cmake -e ninja-build
    command -v npm >/dev/null || echo nodejs npm
    has_python_headers "$1" || echo python3-dev
}

# Installs those of the named packages that are missing, and says which first.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "There is no apt here. If the build fails, install your system's equivalents of: $*" >&2
        return
    fi
    local missing as_root=()
    mapfile -t missing < <(missing_packages "$@")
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
install_firefox() {
    [[ -n ${PITSIDE_FIREFOX:-} ]] || command -v firefox-esr firefox >/dev/null || install_packages firefox-esr
}

# What scripts/local_kafka.sh and scripts/local_postgres.sh run, and a Kafka client that is not ours.
install_kafka_and_postgres() {
    install_maven
    compgen -G '/usr/lib/postgresql/*/bin/postgres' >/dev/null || install_packages postgresql
    install_packages kcat
    scripts/local_kafka.sh --install
}

# Puts QuickFIX/J into the cache, and links that as the folder $1/quickfixj.
install_quickfixj() {
    local pom=tests/fix/quickfixj/pom.xml home
    home=$cache/quickfixj-$(sha256sum <"$pom" | cut -c1-16)
    install_maven
    ln -sfn "$home" "$1/quickfixj"
    [[ ! -e $home/complete ]] || return 0
    echo "Installing QuickFIX/J from Maven Central into $home" >&2
    mvn --quiet --batch-mode --file "$pom" -DoutputDirectory="$home" \
        org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies >&2
    touch "$home/complete"
}

# Sets $python to an environment that holds a list of requirements, by default the tests', shared by every checkout.
# shellcheck disable=SC2120
install_python() {
    local requirements=${1:-tests/requirements.txt} home
    home=$cache/${1:+peer-}python-$(sha256sum <"$requirements" | cut -c1-16)
    python=$home/bin/python
    [[ ! -e $home/complete ]] || return 0
    echo "Installing $requirements into $home" >&2
    python3 -m venv "$home"
    "$python" -m pip install --quiet --disable-pip-version-check -r "$requirements" >&2
    touch "$home/complete"
}

# Sets $module_python to an environment that builds the Python package.
install_module_python() {
    local python
    python3 -c 'import ensurepip' 2>/dev/null || install_packages python3-venv
    has_python_headers python3 || install_packages python3-dev
    install_python python/requirements.txt
    module_python=$python
}

# Gives each bot of tests/bots an environment of its own in the cache, and links that into the folder $1/bots. Those
# of the long form need Python 3.12, and Hummingbot a newer libstdc++ than Debian 12 has, so both come from conda-forge.
install_bots() {
    local name home uv=$cache/uv-0.14/bin/uv names=(ccxt sdk) base=python3 flags
    [[ -z ${PITSIDE_LONG:-} ]] || names+=(freqtrade nautilus hummingbot)
    mkdir -p "$1/bots"
    for name in "${names[@]}"; do
        home=$cache/bot-$name-$(sha256sum <"tests/bots/$name/requirements.txt" | cut -c1-16)
        ln -sfn "$home" "$1/bots/$name"
        [[ ! -e $home/complete ]] || continue
        echo "Installing tests/bots/$name/requirements.txt into $home" >&2
        [[ -x $uv ]] || { python3 -m venv "$cache/uv-0.14" && "$cache/uv-0.14/bin/pip" install --quiet 'uv==0.14.*' >&2; }
        flags=()
        if [[ $name != ccxt && $name != sdk ]]; then
            command -v micromamba >/dev/null || fail "$name needs Python 3.12: install micromamba"
            base=$cache/conda-python-3.12/bin/python
            [[ -x $base ]] || micromamba create --quiet --yes --prefix "${base%/bin/*}" -c conda-forge python=3.12 libstdcxx >&2
        fi
        [[ $name != hummingbot ]] || flags=(--python-platform "$(uname -m)-manylinux_2_39")
        "$uv" venv --quiet --clear --no-python-downloads --python "$base" "$home" >&2
        "$uv" pip install --quiet --python "$home" "${flags[@]}" -r "tests/bots/$name/requirements.txt" >&2
        touch "$home/complete"
    done
}

# Installs lwIP, and DPDK with its drivers for virtual devices. libdpdk-dev depends on some 200 packages, so unless it is
# installed it is unpacked into the cache, which $PITSIDE_DPDK_ROOT then names.
install_dpdk() {
    install_packages ethtool iproute2 libbsd-dev liblwip-dev
    [[ -z ${PITSIDE_DPDK_ROOT:-} ]] && command -v apt-get >/dev/null && ! pkg-config --exists libdpdk || return 0
    local home=$cache/dpdk libraries abi name
    libraries=/usr/lib/$(g++ -print-multiarch)
    if [[ ! -e $home/complete ]]; then
        echo "Unpacking libdpdk-dev into $home" >&2
        rm -rf "$home" && mkdir -p "$home/usr/lib"
        (cd "$home" && apt-get download -qq libdpdk-dev >&2 && dpkg-deb --extract ./*.deb . && rm ./*.deb ".$libraries"/*.a)
        for name in eal ethdev mbuf mempool; do
            ln -sf "$libraries/$(readlink "$home$libraries/librte_$name.so")" "$home/usr/lib/librte_$name.so"
        done
        rm -r "${home:?}$libraries"
        touch "$home/complete"
    fi
    abi=$(readlink "$home/usr/lib/librte_eal.so")
    install_packages librte-{mempool-ring,net-af-packet,net-tap}"${abi##*.}"
    export PITSIDE_DPDK_ROOT=$home/usr
}
