"""phraseloom: from parallel text to a neurally scored phrase table and a translation system.

The names below are imported on first use, so that the command line starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from phraseloom.align.stage import align_files
    from phraseloom.documents.status import accept, status
    from phraseloom.documents.translate import translate_files
    from phraseloom.errors import UserError
    from phraseloom.formats.corpora.reading import read_pairs
    from phraseloom.glossary.export import export_glossary
    from phraseloom.glossary.lookup import lookup
    from phraseloom.lm.stage import language_model
    from phraseloom.moses.tables import import_table
    from phraseloom.neural.api import PhraseModel
    from phraseloom.phrases.extract import extract
    from phraseloom.phrases.prune import prune
    from phraseloom.report.frames import read_scores, read_table
    from phraseloom.rescoring.rescore import rescore
    from phraseloom.systems.moses import export
    from phraseloom.systems.pack import pack
    from phraseloom.teaching import learn
    from phraseloom.text.segment import Segment
    from phraseloom.translator import Translation, Translator

__version__ = "0.1.0"
_HOMES = {
    "PhraseModel": "neural.api",
    "Translation": "translator",
    "Translator": "translator",
    "UserError": "errors",
    "accept": "documents.status",
    "align_files": "align.stage",
    "export": "systems.moses",
    "export_glossary": "glossary.export",
    "extract": "phrases.extract",
    "import_table": "moses.tables",
    "language_model": "lm.stage",
    "learn": "teaching",
    "Segment": "text.segment",
    "lookup": "glossary.lookup",
    "prune": "phrases.prune",
    "pack": "systems.pack",
    "read_pairs": "formats.corpora.reading",
    "read_scores": "report.frames",
    "read_table": "report.frames",
    "rescore": "rescoring.rescore",
    "status": "documents.status",
    "translate_files": "documents.translate",
}
__all__ = [
    "PhraseModel",
    "Segment",
    "Translation",
    "Translator",
    "UserError",
    "accept",
    "align_files",
    "export",
    "export_glossary",
    "extract",
    "import_table",
    "language_model",
    "learn",
    "lookup",
    "pack",
    "prune",
    "read_pairs",
    "read_scores",
    "read_table",
    "rescore",
    "status",
    "translate_files",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'phraseloom' has no attribute '{name}'")
    return getattr(import_module(f"phraseloom.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*globals(), *__all__]
