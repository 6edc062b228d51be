"""Timing whole processes, and printing the comparison."""

import os
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

PHRASELOOM = f"{shlex.quote(sys.executable)} -m phraseloom"

# Linux starts a process's peak memory at its parent's, so a small process in between does the measuring.
LAUNCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=sys.stderr)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - started, used.ru_maxrss / 1024, used.ru_utime + used.ru_stime)
sys.exit(status)
"""


@dataclass(frozen=True)
class Cost:
    seconds: float = 0.0
    megabytes: float = 0.0  # the peak of the largest process
    cpu_seconds: float = 0.0  # user and system; steadier than `seconds` on a busy machine

    def __add__(self, other):
        megabytes = max(self.megabytes, other.megabytes)
        return Cost(self.seconds + other.seconds, megabytes, self.cpu_seconds + other.cpu_seconds)


def run(script, folder, environment=None):
    """Run shell commands in `folder`, whose `commands.log` receives their messages."""
    log = Path(folder) / "commands.log"
    with log.open("ab") as messages:
        done = subprocess.run(
            [sys.executable, "-S", "-c", LAUNCHER, "bash", "-e", "-o", "pipefail", "-c", script],
            cwd=folder,
            stdout=subprocess.PIPE,
            stderr=messages,
            env=os.environ | (environment or {}),
            check=False,
        )
    if done.returncode:
        sys.exit(f"This failed; see {log}:\n{script}")
    return Cost(*map(float, done.stdout.split()))


def fastest(action, repeats):
    return min((action() for _ in range(repeats)), key=lambda cost: cost.seconds)


def least_cpu(script, folder, environment, repeats):
    return min((run(script, folder, environment) for _ in range(repeats)), key=lambda cost: cost.cpu_seconds)


def versions(other):
    """A name and an environment for this code, and for that in the `workflow` folder of an `other` commit."""
    return [("this commit", {}), *([("the other", {"PYTHONPATH": str(other.resolve())})] if other else [])]


def print_header():
    print("| Stage | phraseloom, s | MB | Peer, s | MB | Ratio | Note |")
    print("| --- | --- | --- | --- | --- | --- | --- |", flush=True)


def print_row(stage, ours, peer=None, note=""):
    theirs = (
        f"{peer.seconds:.1f} | {peer.megabytes:.0f} | {peer.seconds / ours.seconds:.2f}x" if peer else "| |"
    )
    print(f"| {stage} | {ours.seconds:.2f} | {ours.megabytes:.0f} | {theirs} | {note} |", flush=True)
