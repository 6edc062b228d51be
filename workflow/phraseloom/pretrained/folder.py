"""The record in a pretrained model's folder, and the libraries that the folder needs.

The model passes through three folders. As it came, and again when fine-tuned, it is in transformers' layout.
A system has it converted for CTranslate2, with a `Spelling`.
"""

from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from phraseloom.checksums import files_in
from phraseloom.errors import UserError
from phraseloom.files import damaged, read_record, write_record
from phraseloom.pretrained.direction import Direction
from phraseloom.pretrained.subwords import Spelling

KIND, FORMAT_VERSION = "pretrained model", 2  # version 1 ends with `direction`, and is never converted
FILE = "pretrained.json"
DATA_ENDINGS = ".json", ".model", ".spm", ".txt"  # of a configuration and a tokeniser: no code
TO_TRANSLATE = "ctranslate2", "sentencepiece", "tokenizers"
TO_BUILD = *TO_TRANSLATE, "transformers"


class PretrainedRecord(NamedTuple):
    model: str
    revision: str | None  # the commit on the hub; None for a model from a folder
    translations: int
    direction: Direction
    fine_tuned: bool = False
    characters: str = ""  # that fine-tuning added to the end of the vocabulary
    reads_matches: bool = False  # whether fine-tuning has taught it to use a `Request`'s match
    spelling: Spelling | None = None

    def save(self, folder: Path) -> None:
        nested = {
            "direction": self.direction._asdict(),
            "spelling": self.spelling and self.spelling._asdict(),
        }
        write_record(folder / FILE, KIND, FORMAT_VERSION, self._asdict() | nested)


def read_pretrained(folder: Path) -> PretrainedRecord:
    fields = read_record(folder / FILE, KIND, FORMAT_VERSION)
    try:
        record = PretrainedRecord(**fields)
        return record._replace(
            translations=int(record.translations),
            direction=Direction(**fields["direction"]),
            spelling=Spelling(**fields["spelling"]) if record.spelling else None,
        )
    except (TypeError, ValueError):
        raise damaged(folder / FILE) from None


def require(libraries: tuple[str, ...]) -> None:
    if missing := [name for name in libraries if not find_spec(name)]:
        raise UserError(
            f"a pretrained model needs the library {missing[0]}. In phraseloom's clone, run "
            "`pip install '.[pretrained]'`."
        )


def data_files(folder: Path) -> list[Path]:
    """Those of a model in transformers' layout, but for its weights and their index."""
    files = (path for path in files_in(folder) if path.suffix in DATA_ENDINGS)
    return [path for path in files if path.name != FILE and not path.name.endswith(".index.json")]


def weight_files(folder: Path) -> list[Path]:
    """With their index, if they are several. Pickled ones count only where there are no others."""
    return sorted(folder.glob("model*.safetensors*")) or sorted(folder.glob("pytorch_model*.bin*"))
