"""The language-model stage: tokenised text in, a model out."""

from collections.abc import Sequence

from phraseloom.errors import UserError
from phraseloom.files import PathLike
from phraseloom.lm.arpa_writer import write_arpa
from phraseloom.lm.estimate import estimate
from phraseloom.lm.model import LanguageModel
from phraseloom.lm.settings import LanguageModelSettings
from phraseloom.moses.escape import escape_words
from phraseloom.text.vocabulary import read_text


def language_model(
    texts: PathLike | Sequence[PathLike],
    output: PathLike,
    settings: LanguageModelSettings | None = None,
    threads: int = 1,
    mapped: bool = False,
) -> None:
    """Estimate a Kneser-Ney model, and write it as ARPA or, if `mapped`, as the decoder's folder."""
    paths = [texts] if isinstance(texts, str) or not isinstance(texts, Sequence) else texts
    text = read_text(*paths)
    if not text.vocabulary:
        raise UserError("is empty. Give tokenised text, one sentence a line.", paths[0])
    ngrams = estimate(text, (settings or LanguageModelSettings()).order, threads)
    if mapped:
        LanguageModel.from_ngrams(ngrams, text.vocabulary).save(output)
    else:
        write_arpa(ngrams, escape_words(text.vocabulary), output, threads)
