"""Starting Snakemake on the packaged workflow."""

import sys
from collections.abc import Sequence
from pathlib import Path

from phraseloom.pipeline.config import read_config
from phraseloom.pipeline.home import HOME

_TALKATIVE = {"-n", "--dry-run", "--dryrun", "-p", "--printshellcmds", "--verbose", "-q", "--quiet"}


def snakemake_command(config: Path, options: Sequence[str] = ()) -> list[str]:
    """The command that runs the workflow on `config`, in the working directory."""
    read_config(config)  # Snakemake's message for a file that does not parse has no line number
    quiet = [] if _TALKATIVE & set(options) else ["--quiet", "rules", "host"]
    files = ["--snakefile", str(HOME / "Snakefile"), "--workflow-profile", str(HOME / "profiles" / "default")]
    # An option with one value goes last, so that none swallows a target among the user's words.
    return [sys.executable, "-m", "snakemake", *quiet, "--configfile", str(config), *files, *options]
