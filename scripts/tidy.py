"""Runs clang-tidy on each source file, unless it has already passed with the same content, headers and flags.

Most of a run goes into the standard headers, so files are checked several at once, as one translation unit. A batch
that does not compile that way is split.
"""

import argparse
import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

TIDY = "clang-tidy-19"
ROOT = Path.cwd()
BATCH_SIZE = 10
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]((?:pitside|tests|bench)/[^">]+)[">]', re.MULTILINE)
# A guess at what a file defines at namespace scope. A wrong one costs time, and nothing else.
DEFINED = re.compile(r"^(?:(?:class|struct|enum class) (\w+)|[a-zA-Z\[].*?[ &*]([\w:]+)(?:\(| =|\{|;))", re.MULTILINE)


@dataclass
class Batch:
    folder: Path
    flags: list[str]
    sources: list[Path] = field(default_factory=list)
    names: set[str] = field(default_factory=set)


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


def batches_of(sources: dict[Path, list[str]]) -> list[Batch]:
    """Neighbours that have the same flags, and whose private names do not clash."""
    batches: list[Batch] = []
    for source, flags in sources.items():
        text = re.sub(r"^using (?!\w+ =).*|^TEST.*", "", text_of(source), flags=re.MULTILINE)
        names = {kind or name for kind, name in DEFINED.findall(text)}
        neighbours = (batch for batch in batches if (batch.folder, batch.flags) == (source.parent, flags))
        batch = next((b for b in neighbours if len(b.sources) < BATCH_SIZE and not b.names & names), None)
        if batch is None:
            batches.append(batch := Batch(source.parent, flags))
        batch.sources.append(source)
        batch.names |= names
    return batches


def findings_in(sources: list[Path], flags: list[str]) -> str:
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as unit:
        unit.writelines(f'#include "{ROOT / source}"  // NOLINT(bugprone-suspicious-include)\n' for source in sources)
        unit.flush()
        own_files = f"--header-filter=^({re.escape(str(ROOT))}|\\.)/"
        command = [TIDY, "--quiet", "--config-file=.clang-tidy", own_files, unit.name, "--", "-std=c++20", *flags]
        result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    return "" if result.returncode == 0 else result.stdout or f"{TIDY} ended with status {result.returncode}"


def count_failures(sources: list[Path], flags: list[str], marks: dict[Path, Path]) -> int:
    findings = findings_in(sources, flags)
    if not findings:
        for source in sources:
            marks[source].touch()
        return 0
    if len(sources) > 1 and "[clang-diagnostic-error]" in findings:
        return count_failures(sources[::2], flags, marks) + count_failures(sources[1::2], flags, marks)
    print(findings, flush=True)
    return 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("paths", nargs="*", help="files or folders; the default is every source")
    arguments = parser.parse_args()
    arguments.cache.mkdir(parents=True, exist_ok=True)

    listed = output_of("git", "ls-files", "--cached", "--others", "--exclude-standard", *arguments.paths)
    built = compile_flags()
    sources = {
        Path(name): built.get(Path(name), ["-I./src", "-I."]) for name in listed.split() if name.endswith(".cpp")
    }
    settings = [output_of(TIDY, "--version"), text_of(Path(".clang-tidy"))]

    def mark_of(source: Path) -> Path:
        inputs = [*settings, *sources[source], *map(text_of, with_headers(source))]
        return Path(arguments.cache, hashlib.sha256("\0".join(inputs).encode()).hexdigest())

    marks = {source: mark_of(source) for source in sources}
    batches = batches_of({source: flags for source, flags in sources.items() if not marks[source].exists()})
    with ThreadPoolExecutor(int(os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", os.cpu_count() or 1))) as pool:
        failures = sum(pool.map(lambda batch: count_failures(batch.sources, batch.flags, marks), batches))
    print(f"clang-tidy: {len(sources)} files, {len(batches)} batches to check, findings in {failures}", file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
