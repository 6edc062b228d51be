"""Timing whole processes, and printing the comparison."""

import os
import shlex
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

PHRASELOOM = f"{shlex.quote(sys.executable)} -m phraseloom"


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
        started = time.perf_counter()
        process = subprocess.Popen(
            ["bash", "-e", "-o", "pipefail", "-c", script],
            cwd=folder,
            stdout=messages,
            stderr=messages,
            env=os.environ | (environment or {}),
        )
        _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"This failed; see {log}:\n{script}")
    return Cost(time.perf_counter() - started, usage.ru_maxrss / 1024)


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
