"""Teaching a system the pairs of a corpus, such as a catalogue that has been reviewed."""

from phraseloom.corpus.cleaning import written_pairs
from phraseloom.corpus.corrections import accepted
from phraseloom.corpus.folder import Written
from phraseloom.errors import UserError
from phraseloom.files import PathLike
from phraseloom.formats.base import Request, describe_counts
from phraseloom.formats.corpora.reading import read_units
from phraseloom.formats.corpora.sources import Spec
from phraseloom.formats.settings import ReadSettings
from phraseloom.progress import log
from phraseloom.systems.load import load_engine
from phraseloom.text.segment import Segment


def learn(system: PathLike, corpus: Spec, settings: ReadSettings | None = None) -> int:
    """Save the pairs that the memory does not already answer with, and return how many there were.

    If some are refused, the others are saved all the same, and then one error lists the refused ones.
    """
    engine = load_engine(system)
    memory, pipeline = engine.learning_memory(), engine.models.pipeline
    memory.refresh()
    request = Request(pipeline.source, pipeline.target, settings or ReadSettings(), codes=True)

    def knows(pair: Written) -> bool:
        found = memory.exact(pair.segment)
        return found is not None and found.pair.target == pair.target

    latest: dict[Segment, Written] = {}
    refused: list[UserError] = []
    for unit in read_units(corpus, request):
        pair = written_pairs(unit)[0]
        if not (pair.source.strip() and pair.target.strip()):
            request.skipped["no translation"] += 1
            continue
        try:
            pair = pair if knows(pair) else accepted(pair, request.target)
            latest[pair.segment] = pair
        except UserError as error:
            refused.append(UserError(str(error), unit.path, unit.line))
    new = [pair for pair in latest.values() if not knows(pair)]
    memory.learn(new, save=True)
    skipped = f" (skipped: {describe_counts(request.skipped)})" if request.skipped else ""
    log.info(
        "Learnt %s, and knew %s already%s. See %s.",
        "1 pair" if len(new) == 1 else f"{len(new):,} pairs",
        f"{len(latest) - len(new):,}",
        skipped,
        memory.file,
    )
    if refused:
        some = "1 pair was" if len(refused) == 1 else f"{len(refused):,} pairs were"
        raise UserError("\n".join([f"{some} refused, and any others are learnt.", *map(str, refused)]))
    return len(new)
