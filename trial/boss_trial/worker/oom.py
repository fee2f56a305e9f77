"""Counts the kernel's out-of-memory kills, which may hit an attempt and spare its worker."""

import re
from pathlib import Path

_COUNTERS = "memory.events", "memory/memory.oom_control"  # of cgroup v2, and of v1

ADVICE = "The trainer ran out of memory. Raise spec.resources.limits.memory."


def kill_count(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    texts = ((cgroup / name).read_text() for name in _COUNTERS if (cgroup / name).exists())
    return sum(int(count) for text in texts for count in re.findall(r"oom_kill (\d+)", text))
