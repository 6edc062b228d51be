"""The JSON files of a model's folder. Reading them does not import torch."""

from pathlib import Path
from typing import Any

from phraseloom.files import damaged, read_record

MODEL, CURVE = "model.json", "curve.json"
MODEL_FORMAT = "model", 3  # earlier versions have fewer settings; see `NetworkSettings.formerly`
CURVE_FORMAT = "learning curve", 1


def read_model(folder: Path) -> tuple[str, dict[str, Any]]:
    """The model's kind and settings."""
    record = read_record(folder / MODEL, *MODEL_FORMAT)
    if not isinstance(record.get("kind"), str) or not isinstance(record.get("settings"), dict):
        raise damaged(folder / MODEL)
    return record["kind"], record["settings"]


def read_curve(folder: Path) -> dict[str, Any]:
    return read_record(folder / CURVE, *CURVE_FORMAT)
