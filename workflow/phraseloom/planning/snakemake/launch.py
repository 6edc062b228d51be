"""Running Snakemake on the packaged workflow, with messages for people who do not know Snakemake."""

import logging
import os
import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from rich.console import Console

from phraseloom.home import HOME
from phraseloom.planning.config.read import read_config
from phraseloom.planning.snakemake.display import Display

# Any other option comes from someone who knows Snakemake, and gets its own output.
_PLAIN_OPTION = re.compile(
    r"-(c\d*|[RFUCk]|-(cores|resources|forcerun|forceall|until|config|keep-going)(=.*)?)"
)
_ALREADY_SAID = re.compile(r"CalledProcessError|At least one job did not|Exiting because a job|Shutting down")
PROFILES = "default", "slurm"
_KILLED = "exit status 137"


def _job_name(facts: Mapping[str, Any]) -> str:
    return " ".join([facts["rule_name"], *facts["wildcards"].values()])


class Brief(logging.Filter):
    """Cuts Snakemake's messages down to a line for each job. A failed job has already said why."""

    def __init__(self) -> None:
        super().__init__()
        self.started = self.total = 0

    def _reword(self, record: logging.LogRecord) -> str | None:
        facts, message = vars(record), record.getMessage()
        event = facts.get("event")
        if event == "run_info":
            self.total = facts["stats"]["total"] - facts["stats"].get("all", 0)
        elif event == "job_info" and facts["log"]:
            self.started += 1
            return f"[{self.started}/{self.total}] {_job_name(facts)}"
        elif event == "job_error":
            return f"The step '{facts['rule_name']}' stopped. The same command goes on from there."
        elif _KILLED in message:
            return "error: a step was killed, probably for lack of memory. Try fewer --cores."
        elif message.startswith("Nothing to be done"):
            return "Everything is up to date."
        elif record.levelno >= logging.WARNING and not _ALREADY_SAID.search(message):
            return message
        return None

    def filter(self, record: logging.LogRecord) -> bool:
        if (message := self._reword(record)) is not None:
            vars(record).update(msg=message, args=(), event=None)
        return message is not None


class OnDisplay(Brief):
    """Shows the jobs as live bars instead, and whatever else is to be said above them."""

    def __init__(self, display: Display) -> None:
        super().__init__()
        self.display = display

    def filter(self, record: logging.LogRecord) -> bool:
        facts, display = vars(record), self.display
        match facts.get("event"):
            case "job_info" if facts["log"]:
                display.total = self.total
                # Snakemake shows an output as "path (cached)".
                outputs = [re.sub(r" \([\w ]+\)$", "", path) for path in facts["output"]]
                display.start(facts["jobid"], _job_name(facts), outputs, facts["log"][0])
                return False
            case "job_finished":
                display.end(facts["job_id"])
            case "job_error":
                display.end(facts["jobid"], failed=True)
            case "progress" if facts["done"] == facts["total"]:
                display.close()
        said = super().filter(record)
        if said and display.is_open:
            display.say(record.getMessage())
        return said and not display.is_open


def run_workflow(config: Path, options: Sequence[str] = ()) -> None:
    """Run the workflow on `config`, in the working directory, and exit with Snakemake's status."""
    read_config(config)  # Snakemake's message for a file that does not parse has no line number
    from snakemake.cli import main
    from snakemake.logging import logger

    display = Display()
    if all(_PLAIN_OPTION.fullmatch(word) for word in options if word.startswith("-")):
        live = os.isatty(2) and Console(stderr=True).is_interactive
        logger.addFilter(OnDisplay(display) if live else Brief())
    # The packaged profiles can be named, since an installed package's folder is hard to find.
    options = [
        str(HOME / "profiles" / word)
        if before == "--workflow-profile" and word in PROFILES and not Path(word).exists()
        else word
        for before, word in pairwise(["", *options])
    ]
    files = ["--snakefile", str(HOME / "Snakefile"), "--workflow-profile", str(HOME / "profiles" / "default")]
    # An option with one value goes last, so that none swallows a target among the user's words.
    try:
        main(["--configfile", str(config), *files, *options])
    finally:
        display.close()
