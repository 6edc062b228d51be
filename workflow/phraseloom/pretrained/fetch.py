"""A run's own copy of a pretrained model, so that its systems work offline and never see the model change."""

from pathlib import Path

from phraseloom.errors import UserError
from phraseloom.files import PathLike, atomic, copy_files
from phraseloom.pretrained.direction import find_direction
from phraseloom.pretrained.folder import DATA_ENDINGS, KIND, PretrainedRecord, data_files, weight_files
from phraseloom.pretrained.network import first_line, load_tokenizer, load_weights, loading, save_weights
from phraseloom.pretrained.settings import PretrainedSettings
from phraseloom.progress import log


def _download(settings: PretrainedSettings) -> Path:
    """Many models have their weights in both forms, and only one is wanted."""
    from huggingface_hub import snapshot_download

    def download(weights: str, revision: str) -> Path:
        wanted = [weights, *(f"*{ending}" for ending in DATA_ENDINGS)]
        return Path(
            snapshot_download(settings.model, revision=revision, allow_patterns=wanted, ignore_patterns="*/*")
        )

    try:
        place = download("model*.safetensors", settings.revision)
        return place if any(place.glob("model*.safetensors")) else download("pytorch_model*.bin", place.name)
    except Exception as error:
        raise UserError(
            f"is no folder, and cannot be downloaded from Hugging Face ({first_line(error)}). Check "
            "'pretrained.model', 'pretrained.revision' and the connection."
        ) from None


def fetch(source: str, target: str, output: PathLike, settings: PretrainedSettings) -> None:
    """Copy the model into the folder `output`, with its revision and how to ask it for these languages.

    Its weights are stored as safetensors, whatever they came as.
    """
    is_local = (place := Path(settings.model).expanduser()).is_dir()
    with loading(settings.model):
        place = place if is_local else _download(settings)
        if not weight_files(place):
            raise UserError("has neither model.safetensors nor pytorch_model.bin. Give a model with weights.")
    with atomic(output, KIND, [*data_files(place), *weight_files(place)]) as folder:
        copy_files(data_files(place), folder)
        with loading(settings.model):
            network, tokenizer = load_weights(place), load_tokenizer(folder)
            direction = find_direction(network.config, tokenizer, source, target, settings)
        save_weights(network, folder)
        revision = None if is_local else place.name
        PretrainedRecord(settings.model, revision, settings.translations, direction).save(folder)
    log.info("Using %s%s.", settings.model, f" at revision {revision}" if revision else "")
