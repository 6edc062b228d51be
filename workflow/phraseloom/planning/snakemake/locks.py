"""One run at a time in an output folder.

Snakemake's own lock is a file that outlives a killed run. These are the kernel's, and die with their
process, so the same command can always be typed again.
"""

import contextlib
import fcntl
import os
import sys
from pathlib import Path

from phraseloom.corpus.folder import CorpusFolder
from phraseloom.errors import UserError
from phraseloom.files import try_lock
from phraseloom.results import ResultsFolder

JOBS_LOCK = "PHRASELOOM_JOBS_LOCK"


def _check_ours(results: ResultsFolder, has_targets: bool) -> None:
    """Snakemake deletes a rule's outputs before it runs, whoever made them."""
    has_one, has_several = CorpusFolder(results.corpus).cleaning.exists(), results.languages() is not None
    if has_one if has_targets else has_several:
        kind = "one `target`" if has_targets else "`targets`"
        raise UserError(f"holds the results of a run with {kind}. Choose another `output`.", results.path)
    if not (results.run_lock.exists() or has_one or has_several):
        for path in results.replaced:
            if path.exists():
                raise UserError("is no result of a run, and would be lost. Choose another `output`.", path)


def claim_output(output: Path, has_targets: bool = False) -> None:
    """Hold `output` until this process ends, once any jobs that a killed run left behind have ended."""
    results = ResultsFolder(output)
    _check_ours(results, has_targets)
    output.mkdir(parents=True, exist_ok=True)
    if not try_lock(os.open(results.run_lock, os.O_RDWR | os.O_CREAT, 0o666)):
        raise UserError("another run is writing here. Wait for it, or choose another `output`.", output)
    jobs = os.open(results.jobs_lock, os.O_RDWR | os.O_CREAT, 0o666)
    if not try_lock(jobs):
        print("Waiting for a job of an interrupted run to end.", file=sys.stderr)
        fcntl.flock(jobs, fcntl.LOCK_EX)
    os.close(jobs)
    os.environ[JOBS_LOCK] = str(results.jobs_lock.resolve())


def join_run() -> None:
    """If this process is a job of a run, show that it is alive."""
    if path := os.environ.get(JOBS_LOCK):
        with contextlib.suppress(OSError):
            fcntl.flock(os.open(path, os.O_RDONLY), fcntl.LOCK_SH)
