"""Where the Snakefile and its data files are: inside an installed wheel, or around a checkout's package."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
HOME = _PACKAGE / "_workflow" if (_PACKAGE / "_workflow").is_dir() else _PACKAGE.parents[1]
DEFAULT_CONFIG = HOME / "config.yaml"
PRESETS = HOME / "workflow" / "schemas" / "presets.yaml"
CAPTIONS = HOME / "workflow" / "report"
DEMO_MANIFEST = HOME / "workflow" / "demo.yaml"
ENTER = _PACKAGE / "enter.py"
