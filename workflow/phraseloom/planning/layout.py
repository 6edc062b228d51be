"""Where a run writes."""

import os
from collections.abc import Sequence
from pathlib import Path

from phraseloom.planning.config import ConfigError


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


class Layout:
    """Paths are strings, and may hold Snakemake's wildcards."""

    def __init__(self, output: str) -> None:
        self.output, self.shards = os.path.normpath(Path(output).expanduser()), ["1-of-1"]
        if {"{", "}"} & set(self.output):
            raise ConfigError("'output' cannot hold { or }. Choose another folder.", "output")

    def path(self, relative: str) -> str:
        return f"{self.output}/{relative}"

    def log(self, job: str) -> str:
        return self.path(f"logs/{job}.log")

    def benchmark(self, job: str) -> str:
        return self.path(f"benchmarks/{job}.tsv")

    @property
    def sharded(self) -> bool:
        return len(self.shards) > 1

    def part(self, name: str) -> str:
        """Where a shard writes its part of `name`."""
        return self.path(f"work/shards/{{shard}}/{name}")

    def parts(self, name: str) -> list[str]:
        return [self.path(f"work/shards/{shard}/{name}") for shard in self.shards]

    def share(self, name: str, whole: str) -> str:
        """The output of a rule that may be scattered."""
        return self.part(name) if self.sharded else whole

    def job(self, name: str) -> str:
        """The name of such a rule's job."""
        return f"{name}.{{shard}}" if self.sharded else name

    def column(self, scorer: str) -> str:
        return self.path(f"table/columns/{scorer}.parquet")

    def models(self, networks: Sequence[str]) -> list[str]:
        return [self.path(f"models/{name}") for name in networks]
