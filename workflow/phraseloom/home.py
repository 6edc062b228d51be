"""Where the Snakefile and its data files are, in an installed wheel or a checkout; and the user's cache."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
HOME = _PACKAGE / "_workflow" if (_PACKAGE / "_workflow").is_dir() else _PACKAGE.parents[1]
DEFAULT_CONFIG = HOME / "config.yaml"
PRESETS = HOME / "workflow" / "schemas" / "presets.yaml"
CAPTIONS = HOME / "workflow" / "report"
DEMO_MANIFEST = HOME / "workflow" / "demo.yaml"
APPS_MANIFEST = HOME / "workflow" / "apps.yaml"
ENTER = _PACKAGE / "enter.py"


def user_cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))  # noqa: PTH111 (never raises)


def wheel_cache() -> Path:
    return user_cache() / "phraseloom" / "wheels"
