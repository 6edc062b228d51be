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
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
sys.exit(status)
"""


@dataclass(frozen=True)
class Cost:
    seconds: float = 0.0
    megabytes: float = 0.0  # the peak of the largest process

    def __add__(self, other):
        return Cost(self.seconds + other.seconds, max(self.megabytes, other.megabytes))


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


def print_header():
    print("| Stage | phraseloom, s | MB | Peer, s | MB | Ratio | Note |")
    print("| --- | --- | --- | --- | --- | --- | --- |", flush=True)


def print_row(stage, ours, peer=None, note=""):
    theirs = (
        f"{peer.seconds:.1f} | {peer.megabytes:.0f} | {peer.seconds / ours.seconds:.2f}x" if peer else "| |"
    )
    print(f"| {stage} | {ours.seconds:.2f} | {ours.megabytes:.0f} | {theirs} | {note} |", flush=True)
