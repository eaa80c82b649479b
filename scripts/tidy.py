"""Runs clang-tidy on each source file, unless it has already passed with the same content, headers and flags."""

import argparse
import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TIDY = "clang-tidy-19"
ROOT = Path.cwd()
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]((?:pitside|tests|bench)/[^">]+)[">]', re.MULTILINE)


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@functools.cache
def text_of(file: Path) -> str:
    return file.read_text()


def with_headers(source: Path) -> list[Path]:
    """The file and every header of the project that it reaches."""
    found = [source]
    for file in found:
        for name in INCLUDE.findall(text_of(file)):
            header = Path("src", name) if name.startswith("pitside/") else Path(name)
            if header not in found and header.exists():
                found.append(header)
    return found


def compile_flags() -> dict[Path, list[str]]:
    """The flags that decide what each file of the build means."""
    flags = {}
    for entry in json.loads(Path("build/compile_commands.json").read_text()):
        words = shlex.split(entry["command"].replace(str(ROOT), "."))
        flags[Path(entry["file"]).relative_to(ROOT)] = [word for word in words if word.startswith(("-D", "-I", "-m"))]
    return flags


def check(source: Path, flags: list[str], version: str, cache: Path) -> bool:
    inputs = [version, text_of(Path(".clang-tidy")), *flags, *map(text_of, with_headers(source))]
    passed = cache / hashlib.sha256("\0".join(inputs).encode()).hexdigest()
    if passed.exists():
        return True
    command = [TIDY, "--quiet", str(source), "--", "-std=c++20", *flags]
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if result.returncode == 0:
        passed.touch()
    else:
        print(result.stdout, flush=True)
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("paths", nargs="*", help="files or folders; the default is every source")
    arguments = parser.parse_args()
    arguments.cache.mkdir(parents=True, exist_ok=True)

    listed = output_of("git", "ls-files", "--cached", "--others", "--exclude-standard", *arguments.paths)
    sources = [Path(name) for name in listed.splitlines() if name.endswith(".cpp")]
    flags = compile_flags()
    version = output_of(TIDY, "--version")

    def passes(source: Path) -> bool:
        return check(source, flags.get(source, ["-Isrc", "-I."]), version, arguments.cache)

    with ThreadPoolExecutor(int(os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", os.cpu_count() or 1))) as pool:
        failures = list(pool.map(passes, sources)).count(False)
    print(f"clang-tidy: findings in {failures} of {len(sources)} files", file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
