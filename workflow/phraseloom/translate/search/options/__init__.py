"""Sources of translation options besides the phrase table, one to a file. See `source.py`."""

from phraseloom.translate.search.options.backoff import Backoff
from phraseloom.translate.search.options.counts import Counts
from phraseloom.translate.search.options.learnt import LearntPhrases
from phraseloom.translate.search.options.proposed import ProposedPhrases
from phraseloom.translate.search.options.term_forms import TermForms

SOURCES = LearntPhrases, Backoff, Counts, TermForms, ProposedPhrases  # asked in this order
