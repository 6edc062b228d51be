"""Where a run writes."""

import os
import re
from collections.abc import Sequence

from phraseloom.results import ResultsFolder
from phraseloom.settings import ConfigError

# Snakemake takes {name} for a wildcard, and <name> for a variable.
_UNUSABLE = re.compile(r"[{}\0\n]|<\w+>")


def flags(flag: str, values: Sequence[object]) -> list[str]:
    """`flag` before each of the values."""
    return [word for value in values for word in (flag, str(value))]


class Unhashed(str):
    """A rule's parameter that holds paths. Snakemake compares and hashes `key`, and formats `text`.

    So `--cache` finds the results of a project that lies elsewhere.
    """

    text: str

    def __new__(cls, text: str, key: str = "") -> "Unhashed":
        self = super().__new__(cls, key or "unhashed")
        self.text = text
        return self

    def __format__(self, spec: str) -> str:
        return format(self.text, spec)


class RunPaths:
    """The results folder as the rules see it. Paths are strings, and may hold Snakemake's wildcards."""

    def __init__(self, output: str, shards: int = 1) -> None:
        self.output = os.path.normpath(os.path.expanduser(output))  # noqa: PTH111 (leaves an unknown ~user be)
        self.folder = ResultsFolder(self.output)
        self.shards = [f"{number + 1}-of-{shards}" for number in range(shards)]
        if odd := _UNUSABLE.search(self.output):
            raise ConfigError(f"'output' cannot hold {odd[0]!r}. Choose another folder.", "output")

    def path(self, relative: str) -> str:
        return str(self.folder.path / relative)

    def log(self, job: str) -> str:
        return str(self.folder.logs / f"{job}.log")

    def benchmark(self, job: str) -> str:
        return str(self.folder.benchmarks / f"{job}.tsv")

    @property
    def sharded(self) -> bool:
        return len(self.shards) > 1

    def part(self, name: str) -> str:
        """Where a shard writes its part of `name`."""
        return self.path(f"work/shards/{{shard}}/{name}")

    def parts(self, name: str) -> list[str]:
        return [self.path(f"work/shards/{shard}/{name}") for shard in self.shards]

    def job(self, name: str) -> str:
        """The name of a job of a rule that may be scattered."""
        return f"{name}.{{shard}}" if self.sharded else name

    def column(self, scorer: str) -> str:
        return str(self.folder.column(scorer))

    @property
    def letters(self) -> str:
        return self.path("work/letters.parquet")

    @property
    def pooled(self) -> str:
        return self.path("work/pooled")

    def background(self, name: str) -> str:
        """Something that is made from the background alone."""
        return self.path(f"work/background/{name}")

    def delivered(self, name: str) -> str:
        """Something that is made again after tuning, with the held-out pairs."""
        return self.path(f"work/delivered/{name}")

    def scored(self, scorer: str, reader: str) -> str:
        """The table with one scorer's column. Each reader has a copy, which is deleted when it is done."""
        return self.path(f"work/scored/{scorer}.{reader}.parquet")

    def models(self, networks: Sequence[str]) -> list[str]:
        return [str(self.folder.model(name)) for name in networks]
