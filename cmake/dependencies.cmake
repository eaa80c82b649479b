# What the product links. scripts/packages.sh names the system packages that provide it.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)

find_package(Boost REQUIRED CONFIG)
find_package(OpenSSL 3 REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(uring REQUIRED IMPORTED_TARGET liburing)
option(PITSIDE_IPSEC_MB "Open TLS records with intel-ipsec-mb, if it is installed" ON)
find_library(IPSEC_MB_LIBRARY IPSec_MB)

find_package(CLI11 REQUIRED)
find_package(simdjson REQUIRED)
find_package(tomlplusplus REQUIRED)
pkg_check_modules(isal REQUIRED IMPORTED_TARGET libisal)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
