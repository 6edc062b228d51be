"""A run's own copy of a pretrained model, so that its systems work offline and never see the model change."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from phraseloom.checksums import files_in
from phraseloom.errors import UserError
from phraseloom.files import PathLike, atomic, damaged, read_record, write_record
from phraseloom.pretrained.direction import Direction, find_direction
from phraseloom.pretrained.settings import PretrainedSettings
from phraseloom.progress import log

KIND, FORMAT_VERSION = "pretrained model", 1
FILE = "pretrained.json"
ENDINGS = ".json", ".safetensors", ".model", ".spm", ".txt"  # data only: no code, and no pickle
LOCAL: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}


class PretrainedRecord(NamedTuple):
    model: str
    revision: str | None  # the commit on the hub; None for a model from a folder
    translations: int
    direction: Direction


def read_pretrained(folder: Path) -> PretrainedRecord:
    record = read_record(folder / FILE, KIND, FORMAT_VERSION)
    try:
        direction = Direction(**record["direction"])
        return PretrainedRecord(record["model"], record["revision"], int(record["translations"]), direction)
    except (KeyError, TypeError, ValueError):
        raise damaged(folder / FILE) from None


def require_transformers() -> None:
    if not find_spec("transformers"):
        raise UserError(
            "a pretrained model needs the transformers library. In phraseloom's clone, run "
            "`pip install '.[pretrained]'`."
        )


def model_files(folder: Path) -> list[Path]:
    return [path for path in files_in(folder) if path.suffix in ENDINGS and path.name != FILE]


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".")[:200] or type(error).__name__


@contextmanager
def loading(model: PathLike) -> Iterator[None]:
    """Keep transformers quiet, and turn its many kinds of error into one message."""
    require_transformers()
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    except UserError as error:
        raise UserError(str(error), model) from None
    except Exception as error:
        raise UserError(
            f"cannot be loaded as a translation model ({_first_line(error)}). Give an encoder-decoder with "
            "its tokeniser and safetensors weights, which needs no code of its own.",
            model,
        ) from None


def load_network(folder: Path) -> Any:
    import torch
    from transformers import AutoModelForSeq2SeqLM

    for index in folder.glob("*.safetensors.index.json"):  # of weights in several files
        own = {path.name for path in folder.glob("*.safetensors")}
        if lacking := set(json.loads(index.read_bytes())["weight_map"].values()) - own:
            raise UserError(f"needs {min(lacking)}, which is no safetensors file of its own. Copy it again.")
    # The attention is named here because a model's configuration could name code to download for it.
    return AutoModelForSeq2SeqLM.from_pretrained(
        folder, use_safetensors=True, dtype=torch.float32, attn_implementation="eager", **LOCAL
    )


def _download(settings: PretrainedSettings) -> Path:
    from huggingface_hub import snapshot_download

    try:
        return Path(
            snapshot_download(
                settings.model,
                revision=settings.revision,
                allow_patterns=[f"*{ending}" for ending in ENDINGS],
                ignore_patterns=["*/*"],
            )
        )
    except Exception as error:
        raise UserError(
            f"is no folder, and cannot be downloaded from Hugging Face ({_first_line(error)}). Check "
            "'pretrained.model', 'pretrained.revision' and the connection.",
            settings.model,
        ) from None


def fetch(source: str, target: str, output: PathLike, settings: PretrainedSettings) -> None:
    """Copy the model into the folder `output`, with its revision and how to ask it for these languages."""
    require_transformers()
    is_local = (place := Path(settings.model).expanduser()).is_dir()
    files = model_files(place := place if is_local else _download(settings))
    if not any(path.suffix == ".safetensors" for path in files):
        raise UserError(
            "has no safetensors weights, and other kinds can run code. Set 'pretrained.revision' to a "
            "revision that has them, or save the model with `save_pretrained` and give that folder.",
            settings.model,
        )
    with atomic(output, KIND, files) as folder:
        folder.mkdir()
        for path in files:
            shutil.copyfile(path, folder / path.name)
        with loading(settings.model):
            from transformers import AutoTokenizer

            network, tokenizer = load_network(folder), AutoTokenizer.from_pretrained(folder, **LOCAL)
            direction = find_direction(network.config, tokenizer, source, target, settings)
        record = PretrainedRecord(
            settings.model, None if is_local else place.name, settings.translations, direction
        )
        write_record(
            folder / FILE, KIND, FORMAT_VERSION, record._asdict() | {"direction": direction._asdict()}
        )
    log.info("Using %s%s.", record.model, f" at revision {record.revision}" if record.revision else "")
