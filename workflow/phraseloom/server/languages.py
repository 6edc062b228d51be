"""Which system serves which languages, by the codes that clients send."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from fastapi import HTTPException

from phraseloom.lm.ngrams import UNKNOWN
from phraseloom.memory.matches import Memory
from phraseloom.server.batching import Batcher
from phraseloom.systems.reliability import Reliability
from phraseloom.text.languages import closeness, english_name, is_code, primary, same_script, standard_tag
from phraseloom.text.marks import is_word
from phraseloom.translator import Translator

AUTO = "auto"
_ALIASES = {"pb": "pt-BR", "zt": "zh-Hant"}  # LibreTranslate's older codes
_SAMPLE = 500  # characters that a language is judged by


def _tag(code: str) -> str:
    language, at, variant = code.partition("@")
    tag = standard_tag(code) if is_code(code) else code
    return tag + at + variant if at and tag == standard_tag(language) else tag


def _fit(ours: str, asked: str) -> int:
    """How well our language answers to the one that is asked for. `de` does to `de_AT`; `zh` not to `zt`."""
    asked = _ALIASES.get(asked.lower(), asked)
    if not (is_code(ours) and is_code(asked)):
        return 3 * (ours.lower() == asked.lower())
    return closeness(asked, ours) if primary(asked) == primary(ours) and same_script(asked, ours) else 0


def _listed(tag: str) -> list[str]:
    """A client offers only the codes that are listed, so `pt-BR` is also listed as `pt`."""
    others = [tag.partition("-")[0], "zh-Hans", "zh-Hant"]
    return list(dict.fromkeys([tag, *(other for other in others if _fit(tag, other))]))


def described(tag: str) -> dict[str, str]:
    """A language's code and English name."""
    return {"code": tag, "name": english_name(tag)}


class Served:
    """A system and its languages."""

    def __init__(self, translator: Translator, reliability: Sequence[Reliability] = ()) -> None:
        self.reliability = reliability
        self.models, self.batcher = translator.engine.models, Batcher(translator)
        self.source, self.target = _tag(self.models.pipeline.source), _tag(self.models.pipeline.target)

    def memory(self) -> Memory:
        if self.models.memory is None:
            raise HTTPException(403, "Suggestions are disabled on this server: the system has no memory.")
        return self.models.memory

    def known_share(self, text: str, side: str) -> float:
        """The share of the words in `text` that the system has seen on that side."""
        words = list(filter(is_word, self.models.pipeline.encode(text[:_SAMPLE], side)))
        if side == "source":
            known = sum(bool(self.models.dictionary([word])) for word in words)
        else:
            known = int((self.models.decoder.language_model.ids(words) != UNKNOWN).sum())
        return known / max(len(words), 1)


def detection(language: str, share: float) -> dict[str, Any]:
    return {"confidence": float(round(100 * share)), "language": language}


class Languages:
    def __init__(self, served: Sequence[Served]) -> None:
        self.served = served
        targets: dict[str, set[str]] = defaultdict(set)
        for one in served:
            for code in _listed(one.source):
                targets[code].update(_listed(one.target))
            for code in _listed(one.target):
                targets.setdefault(code, set())
        self.listing = [described(code) | {"targets": sorted(found)} for code, found in targets.items()]

    def choose(self, source: str, target: str, text: str) -> Served:
        """The system for two codes. `text` decides if the source is "auto"."""
        languages = {language for one in self.served for language in (one.source, one.target)}
        for code in (target,) if source == AUTO else (source, target):
            if not any(_fit(language, code) for language in languages):
                raise HTTPException(400, f"{code:.40} is not supported")

        def rank(one: Served) -> tuple[float, int]:
            fit = one.known_share(text, "source") if source == AUTO else _fit(one.source, source)
            return fit, _fit(one.target, target)

        able = [
            o for o in self.served if _fit(o.target, target) and (source == AUTO or _fit(o.source, source))
        ]
        if not able:
            raise HTTPException(400, f"{target:.40} is not available as a target language from {source:.40}")
        return max(able, key=rank)

    def detect(self, text: str) -> list[dict[str, Any]]:
        """The served languages, likeliest first. In a tie, sources come before targets."""
        shares: dict[str, float] = defaultdict(float)
        for side in "source", "target":
            for one in self.served:
                language = getattr(one, side)
                shares[language] = max(shares[language], one.known_share(text, side))
        return [detection(*found) for found in sorted(shares.items(), key=lambda found: -found[1])]
