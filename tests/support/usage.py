"""What a process uses, as the kernel counts it."""

import contextlib
import os
import re
import resource
from pathlib import Path


def cap_memory(process, mib):
    """Past this, its allocations fail. A sanitizer reserves terabytes, and so goes free."""
    if not {"ASAN_OPTIONS", "TSAN_OPTIONS"} & set(os.environ):
        with contextlib.suppress(ProcessLookupError):
            resource.prlimit(process.pid, resource.RLIMIT_DATA, (mib << 20, mib << 20))


def memory_mib(process, field="RssAnon"):
    """By default, what is resident and backed by no file."""
    return int(re.search(rf"{field}:\s+(\d+) kB", Path(f"/proc/{process.pid}/status").read_text())[1]) / 1024


def descriptors(process):
    return len(os.listdir(f"/proc/{process.pid}/fd"))


def cpu_seconds(process):
    user, system = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")
