"""The evaluation stage: every system on every set, into one table."""

import logging
import statistics
from collections.abc import Iterator, Sequence
from pathlib import Path

from sacrebleu.metrics import BLEU, CHRF

from phraseloom.corpus.folder import CorpusFolder, read_set, set_names
from phraseloom.evaluate.details import read_details
from phraseloom.evaluate.effort import effort, effort_columns, translated_lines
from phraseloom.evaluate.metrics import (
    bleu_tokenizer,
    gain_of_means,
    p_value_of_means,
    paired_bootstrap,
    resampled_means,
)
from phraseloom.files import PathLike, write_tsv
from phraseloom.progress import log
from phraseloom.text.pipeline import TextPipeline


def _letters(lines: Sequence[str]) -> int:
    """Without spaces, as chrF counts them."""
    return sum(len(word) for line in lines for word in line.split())


def _rows(corpus: Path, systems: Sequence[Path], name: str) -> Iterator[dict[str, str]]:
    pipeline, content = TextPipeline.load(CorpusFolder(corpus).pipeline), read_set(corpus, name)
    # A further reference may be missing for some lines.
    references = [
        content.references[0],
        *([line or None for line in lines] for lines in content.references[1:]),
    ]
    tokenizer = bleu_tokenizer(pipeline.target, content.references[0], pipeline.tokenized)
    bleu, chrf = BLEU(tokenize=tokenizer, force=True, references=references), CHRF(references=references)  # type: ignore[arg-type]
    outputs = [translated_lines(system, name) for system in systems]
    compared, signature = paired_bootstrap(bleu, outputs)
    runs = [[translated_lines(path, name) for path in sorted(system.glob("runs/*"))] for system in systems]
    means = [resampled_means(bleu, own) for own in runs]
    copying = bleu.corpus_score(content.source, None).score
    for number, (system, result) in enumerate(zip(systems, compared, strict=True)):
        each = [bleu.corpus_score(lines, None).score for lines in runs[number]]
        own = effort(outputs[number], content.references)
        yield {
            "system": system.name,
            "set": name,
            "bleu": f"{result.bleu:.2f}",
            "chrf": f"{chrf.corpus_score(outputs[number], None).score:.2f}",
            "ci": f"{result.ci:.2f}",
            "p_value": f"{result.p_value:.4f}" if number else "",
            "runs": str(len(each)),
            "bleu_mean": f"{statistics.mean(each):.2f}",
            "bleu_sd": f"{statistics.stdev(each):.2f}" if len(each) > 1 else "",
            "p_value_mean": f"{p_value_of_means(means[number], means[0]):.4f}" if number else "",
            "bleu_copy": f"{copying:.2f}",
            "signature": signature,
            "chrf_signature": str(chrf.get_signature()),
            **dict(
                zip(
                    ("gain", "gain_low", "gain_high"),
                    (f"{x:+.2f}" if number else "" for x in gain_of_means(means[number], means[0])),
                    strict=True,
                )
            ),
            "length_ratio": f"{_letters(outputs[number]) / max(_letters(content.references[0]), 1):.3f}",
            **effort_columns(own, read_details(system, name), content.references),
        }


def evaluate(corpus: PathLike, systems: Sequence[PathLike], output: PathLike) -> None:
    """Score the systems' translations of the corpus's sets. The first system is the baseline."""
    logging.getLogger("sacrebleu").setLevel(logging.ERROR)
    folders = [Path(system) for system in systems]
    rows = [row for name in set_names(corpus) for row in _rows(Path(corpus), folders, name)]
    write_tsv(output, rows[0], rows)
    for row in rows:
        log.info("%(set)s, %(system)s: BLEU %(bleu)s ± %(ci)s, chrF %(chrf)s", row)
