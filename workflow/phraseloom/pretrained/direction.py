"""How a model is told which languages to translate between.

T5 reads a prefix such as `translate English to German: `. A Marian model knows one pair, or reads the target
from a prefix such as `>>deu<<`. NLLB, M2M-100 and mBART-50 have a token for each language.
"""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from phraseloom.errors import UserError
from phraseloom.pretrained.settings import PretrainedSettings
from phraseloom.text.languages import closeness, is_code, primary, same_script

_TASK = re.compile(r"translation_(\w+?)_to_(\w+)")
_LANGUAGE_TOKEN = re.compile(r"[a-z]{3}_[A-Z][a-z]{3}|[a-z]{2}_[A-Z]{2}|__[a-z]{2,3}__")
MOST_LISTED = 12


class Direction(NamedTuple):
    prefix: str = ""
    source_code: str = ""  # as the tokeniser's `src_lang`
    target_code: str = ""


def _unknown(wanted: str, known: Sequence[str], remedy: str) -> UserError:
    listed = ", ".join(known[:MOST_LISTED]) + (", ..." if len(known) > MOST_LISTED else "")
    return UserError(f"does not know {wanted}. It knows {listed}. Choose another model, or set {remedy}.")


def _bare(code: str) -> str:
    """mBART's regions mean nothing, and NLLB has another name than CLDR for the script of Korean."""
    return re.sub("_[A-Z]{2}$", "", code.strip("<>")).replace("_Hang", "_Kore")


def _code(language: str, given: str, codes: Sequence[str], key: str) -> str:
    """The one of `codes` that the user has `given`, or else the nearest to `language` in its script."""

    def fit(code: str) -> int:
        bare = _bare(code)
        is_readable = language == primary(language) or same_script(language, bare)
        return int(code == given) if given else closeness(language, bare) * is_readable

    if not fit(best := max(codes, key=fit)):
        kin = sorted(codes, key=lambda code: not closeness(language, _bare(code)))
        raise _unknown(f"the language '{given or language}'", kin, f"'pretrained.{key}'")
    return best


def _by_task(tasks: dict[tuple[str, ...], str], source: str, target: str) -> Direction:
    if (prefix := tasks.get((primary(source), primary(target)))) is None:
        raise _unknown(f"{source} to {target}", list(map(" to ".join, tasks)), "'pretrained.prefix'")
    return Direction(prefix)


def _marian(tokenizer: Any, source: str, target: str, settings: PretrainedSettings) -> Direction:
    if codes := sorted(tokenizer.supported_language_codes):
        return Direction(_code(target, settings.target_code, codes, "target_code") + " ")
    stated = (
        ("source_code", tokenizer.source_lang, settings.source_code or source),
        ("target_code", tokenizer.target_lang, settings.target_code or target),
    )
    for key, own, wanted in stated:
        if own and is_code(own) and primary(own) != primary(wanted):
            pair = f"{tokenizer.source_lang} to {tokenizer.target_lang}"
            raise _unknown(f"{source} to {target}", [pair], f"'pretrained.{key}: {own}' to use it anyway")
    return Direction()


def find_direction(
    config: Any, tokenizer: Any, source: str, target: str, settings: PretrainedSettings
) -> Direction:
    if hasattr(tokenizer, "src_lang"):
        tokens = [*tokenizer.get_vocab(), *getattr(tokenizer, "lang_token_to_id", ())]
        if codes := sorted({token.strip("_") for token in tokens if _LANGUAGE_TOKEN.fullmatch(token)}):
            return Direction(
                settings.prefix,
                _code(source, settings.source_code, codes, "source_code"),
                _code(target, settings.target_code, codes, "target_code"),
            )
    if settings.prefix:
        return Direction(settings.prefix)
    if hasattr(tokenizer, "supported_language_codes"):
        return _marian(tokenizer, source, target, settings)
    tasks = {
        found.groups(): task.get("prefix", "")
        for name, task in (getattr(config, "task_specific_params", None) or {}).items()
        if (found := _TASK.fullmatch(name))
    }
    if not tasks:
        raise UserError(
            "does not say which languages it translates. Choose a translation model, or set "
            "'pretrained.prefix' to the instruction that it was trained with."
        )
    return _by_task(tasks, source, target)
