"""The record beside a translated file: for which source each text was written, and whether it is our draft.

Each line is a `Fact` about one translation, and applies only while the file has that exact text. So after a
git merge the lines of both branches can stay, and conflict markers are ignored.
"""

import hashlib
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from phraseloom.errors import UserError
from phraseloom.files import check_version
from phraseloom.text.languages import closeness, standard_tag
from phraseloom.text.lines import read_chunks

FORMAT_VERSION = 1
WHOLE_FILE = "/"  # the key of a fact about all of a file's bytes
ACCEPTED = "accepted"  # a person has approved it as it stands
HUMAN = "human"
COPIED = "copied"  # a person's text that `-o` took from the input, which may get a newer one
DRAFT = "draft"
MARKED = "marked"  # a draft that the file marks too, so that removing the mark accepts it
_KINDS = (ACCEPTED, HUMAN, COPIED, DRAFT, MARKED)  # of two facts about one text, the earlier kind holds

_HEADER = (
    f"# phraseloom record {FORMAT_VERSION}: key, source, translation, author. Keep it beside its file.\n"
)
_DIGEST = r"([^\s:]+):([0-9a-f]{16})"
_FACT = re.compile(rf'("(?:[^"\\\0-\x1f]|\\["\\bfnrt]|\\u[0-9a-f]{{4}})*+")\s+{_DIGEST}\s+{_DIGEST}\s+(\w+)')
_NO_FACT = re.compile(r"$|#|<{7}|={7}|>{7}|\|{7}")


class Digest(NamedTuple):
    language: str
    hash: str


class Fact(NamedTuple):
    key: str
    source: Digest
    text: Digest
    kind: str

    @property
    def is_ours(self) -> bool:
        return self.kind in (DRAFT, MARKED)


class TextInFile(NamedTuple):
    """A translation as a file has it now. The bytes of a whole page are one text."""

    key: str
    source: str | bytes
    translation: str | bytes
    is_marked: bool = False


class Verdict(NamedTuple):
    """What the record says of one translation."""

    fact: Fact  # what to record from now on
    is_known: bool  # whether the record had this text, or an earlier text of the same entry
    is_stale: bool  # whether it was written for another source


def record_path(path: Path) -> Path:
    """It is hidden, because the build tools of Android, webpack and others read every visible file."""
    real = path.resolve() if path.is_symlink() else path
    return real.with_name(f".{real.name}.phraseloom")


def read_facts(path: Path) -> set[Fact]:
    """The facts in the record of the file `path`; none if it has no record."""
    record, facts = record_path(path), set()
    lines = "".join(read_chunks(record)).splitlines() if record.is_file() else []
    for number, line in enumerate(map(str.strip, lines), 1):
        if version := re.match(r"# phraseloom record (\d{1,9})", line):
            check_version(record, int(version[1]), FORMAT_VERSION)
        elif (found := _FACT.fullmatch(line)) and found[6] in _KINDS:
            source, text = Digest(found[2], found[3]), Digest(found[4], found[5])
            facts.add(Fact(json.loads(found[1]), source, text, found[6]))
        elif not _NO_FACT.match(line):
            raise UserError(
                "this is no line of a record. Restore the file, or delete the line.", record, number
            )
    return facts


def record_content(facts: Iterable[Fact]) -> bytes:
    """A blank line stands between facts, because git takes changes to neighbouring lines for a conflict."""
    lines = (
        f"\n{json.dumps(key)} {':'.join(source)} {':'.join(text)} {kind}\n"
        for key, source, text, kind in sorted(set(facts))
    )
    return (_HEADER + "".join(lines)).encode()


def digest(text: str | bytes) -> str:
    """Tools change line ends, outer spaces and Unicode's normal form, and none of that is an edit."""
    data = unicodedata.normalize("NFC", text).encode(errors="replace") if isinstance(text, str) else text
    return hashlib.sha256(data.replace(b"\r\n", b"\n").strip(b" ")).hexdigest()[:16]


class Record:
    """The facts about one target language. A table's record may hold those of several."""

    def __init__(self, facts: Iterable[Fact], source: str, target: str) -> None:
        self.source, self.target = standard_tag(source), standard_tag(target)
        own = (fact for fact in facts if closeness(target, fact.text.language))
        self.facts = sorted(own, key=lambda fact: (_KINDS.index(fact.kind), fact))
        self.used: set[Fact] = set()  # those that `judge` has found a text for

    def fact(self, text: TextInFile, kind: str) -> Fact:
        source, translation = digest(text.source), digest(text.translation)
        return Fact(text.key, Digest(self.source, source), Digest(self.target, translation), kind)

    def _matches(self, present: Sequence[Fact]) -> list[Fact | None]:
        """The fact about each text: as it stands, or else with a new source, or else under a new key."""
        views: list[Callable[[Fact], Hashable]] = [
            lambda fact: (fact.key, fact.source.hash, fact.text.hash),
            lambda fact: (fact.key, fact.text.hash),
            lambda fact: (fact.source.hash, fact.text.hash),
        ]
        found: list[Fact | None] = [None] * len(present)
        taken: set[Hashable] = set()
        for view in views:
            free = {view(fact): fact for fact in reversed(self.facts) if views[0](fact) not in taken}
            found = [old or free.get(view(now)) for old, now in zip(found, present, strict=True)]
            taken |= {views[0](fact) for fact in found if fact}
        self.used |= {fact for fact in self.facts if views[0](fact) in taken}
        return found

    def judge(self, texts: Sequence[TextInFile], source_is_key: bool = False) -> list[Verdict]:
        """What the record says of all the `texts` of a file. A text that it lacks is a person's."""
        present = [self.fact(text, HUMAN) for text in texts]
        matches = self._matches(present)
        uses = Counter(fact.key for fact in present)
        replaced = {fact.key: fact for fact in reversed(self.facts) if fact not in self.used}
        sources = {(fact.key, fact.source.hash) for fact in self.facts}
        verdicts = []
        for text, now, old in zip(texts, present, matches, strict=True):
            fact, is_known = now, (now.key, now.source.hash) in sources
            if old and (text.is_marked or not source_is_key or old.source == now.source):
                kind = HUMAN if old.kind == MARKED and not text.is_marked else old.kind
                fact, is_known = now._replace(source=old.source, kind=kind), True
            elif not (is_known or source_is_key) and now.key in replaced and now.key and uses[now.key] == 1:
                # Both sides have changed. A draft is most likely edited before its source is reworded.
                earlier = replaced[now.key]
                fact, is_known = now._replace(source=earlier.source) if earlier.is_ours else now, True
            is_comparable = closeness(self.source, fact.source.language) > 0
            verdicts.append(Verdict(fact, is_known, is_comparable and fact.source.hash != now.source.hash))
        return verdicts
