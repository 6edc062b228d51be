"""The inflected forms of a glossary term's translation, beside the form that the glossary has."""

from collections.abc import Iterator, Sequence

from phraseloom.decode.batch import Origin
from phraseloom.decode.choices import BatchSpan
from phraseloom.decode.features import LANGUAGE_MODEL
from phraseloom.translate.search.options.source import Offer, OptionSource
from phraseloom.translate.search.queries import Query

PREFERENCE = 2.0  # in log probability: for the glossary's form, or against it where the source is inflected


class TermForms(OptionSource):
    def offers(self, queries: Sequence[Query], unknown: Sequence[str]) -> Iterator[tuple[BatchSpan, Offer]]:
        for number, query in enumerate(queries):
            for term in query.terms:
                features = {LANGUAGE_MODEL: PREFERENCE if term.inflected else -PREFERENCE}
                for form in term.forms[1:]:
                    offer = Offer(tuple(form), None, Origin.GLOSSARY, features=features)
                    yield (number, term.start, term.end), offer
