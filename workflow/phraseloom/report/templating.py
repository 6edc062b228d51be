"""The reports' Jinja environment."""

import base64
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from phraseloom.home import CAPTIONS
from phraseloom.progress import duration


def templates(**filters: Callable[[str], str]) -> Environment:
    loader = FileSystemLoader([Path(__file__).parent / "templates", CAPTIONS])
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.filters |= {
        "thousands": "{:,}".format,
        "duration": duration,
        "base64": lambda content: base64.b64encode(content).decode(),
        "asdict": asdict,
        **filters,
    }
    return environment
