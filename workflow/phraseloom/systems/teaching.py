"""Teaching a system the pairs of a corpus, such as a catalogue that has been reviewed."""

from phraseloom.corpus.corrections import checked
from phraseloom.corpus.folder import Written
from phraseloom.corpus.pairs import written_pairs
from phraseloom.errors import UserError
from phraseloom.files import PathLike
from phraseloom.formats import describe_counts, read_units
from phraseloom.formats.base import Request
from phraseloom.formats.settings import ReadSettings
from phraseloom.formats.sources import Spec
from phraseloom.progress import log
from phraseloom.systems.load import load_system
from phraseloom.text.segment import Segment


def learn(system: PathLike, corpus: Spec, settings: ReadSettings | None = None) -> int:
    """Save the pairs that the memory does not already answer with, and return how many there were.

    If any pair is refused, none is saved.
    """
    loaded = load_system(system)
    memory = loaded.learning_memory()
    memory.refresh()
    request = Request(loaded.pipeline.source, loaded.pipeline.target, settings or ReadSettings(), codes=True)
    latest: dict[Segment, Written] = {}
    for unit in read_units(corpus, request):
        pair = written_pairs(unit)[0]
        if not (pair.source.strip() and pair.target.strip()):
            request.skipped["no translation"] += 1
            continue
        try:
            latest[Segment(pair.source, pair.context, pair.form)] = checked(*pair[:4])
        except UserError as error:
            raise UserError(str(error), unit.path, unit.line) from None
    known = {
        segment
        for segment, pair in latest.items()
        if (found := memory.exact(segment)) and found.pair.target == pair.target
    }
    new = [pair for segment, pair in latest.items() if segment not in known]
    memory.learn(new, save=True)
    skipped = f" (skipped: {describe_counts(request.skipped)})" if request.skipped else ""
    log.info(
        "Learnt %s, and knew %s already%s. See %s.",
        "1 pair" if len(new) == 1 else f"{len(new):,} pairs",
        f"{len(known):,}",
        skipped,
        memory.file,
    )
    return len(new)
