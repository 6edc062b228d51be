"""A pretrained model as systems use it: loaded when first needed, and not asked what a run has stored."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from phraseloom.arrays import Floats
from phraseloom.files import PathLike
from phraseloom.pretrained.plain import PlainModel


@dataclass(frozen=True)
class StoredModel:
    folder: Path  # from `fetch`
    threads: int = 1
    translations: Path | None = None  # from `write_translations`

    @cached_property
    def _model(self) -> PlainModel:
        from phraseloom.pretrained.model import HuggingFaceModel

        return HuggingFaceModel(self.folder, self.threads)

    @cached_property
    def _known(self) -> dict[str, list[str]]:
        from phraseloom.phrases.table import open_table  # here, as Arrow would slow every system's start

        rows = open_table(self.translations).read().to_pylist() if self.translations else []
        return {row["source"]: row["translations"] for row in rows}

    def translate(self, sources: Sequence[str]) -> list[list[str]]:
        new = [source for source in sources if source not in self._known]
        found = dict(zip(new, self._model.translate(new), strict=True)) if new else {}
        return [found[source] if source in found else self._known[source] for source in sources]

    def score(self, sources: Sequence[str], targets: Sequence[str]) -> Floats:
        return self._model.score(sources, targets)

    def write_translations(self, sources: Sequence[str], output: PathLike) -> None:
        import pyarrow as pa

        from phraseloom.phrases.table import write_table

        columns = {
            "source": pa.array(sources, pa.string()),
            "translations": pa.array(self.translate(sources), pa.list_(pa.string())),
        }
        write_table(pa.table(columns), output)
