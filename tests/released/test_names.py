"""The Python names that the docs have shown. A program that uses them must keep working."""

import ast
import inspect
import pkgutil

import pytest

CALLS = """
phraseloom.Translator(system, threads=2, glossary=terms, as_scored=True)
phraseloom.Translator.translate(self, text)
phraseloom.Translator.explain(self, text)
phraseloom.Translator.learn(self, source, target, context="month", save=False)
phraseloom.PhraseModel(folder)
phraseloom.PhraseModel.score(self, pairs)
phraseloom.PhraseModel.generate(self, phrase, n=5)
phraseloom.PhraseModel.neighbours(self, word)
phraseloom.lookup(results, phrase, limit=3)
phraseloom.export_glossary(results, output)
phraseloom.read_pairs(corpus, source, target)
phraseloom.read_table(results, columns=names, source=phrase)
phraseloom.read_scores(results)
phraseloom.translate_files(results, files, output)
phraseloom.status(files, source)
phraseloom.accept(files, source, keys=keys)
phraseloom.learn(system, corpus)
phraseloom.pack(system, output)
phraseloom.export(table, folder)
phraseloom.align_files(source, target, output, settings)
phraseloom.extract(source, target, links, output, settings)
phraseloom.language_model(texts, output, settings)
phraseloom.rescore(table, model, output)
phraseloom.prune(table, output, settings)
phraseloom.import_table(table, output)
phraseloom.UserError(message)
phraseloom.scorers.Scorer(kind, settings, network)
phraseloom.neural.layers.bag_of_words(embedding, words)
phraseloom.neural.network.Network.forward(self, columns, fixed_shapes=False)
phraseloom.neural.settings.PhraseScorerSettings()
phraseloom.neural.settings.SentenceScorerSettings()
"""


@pytest.mark.parametrize("line", CALLS.strip().splitlines())
def test_a_documented_call_is_accepted(line):
    call = ast.parse(line, mode="eval").body
    signature = inspect.signature(pkgutil.resolve_name(ast.unparse(call.func)))
    bound = signature.bind(*call.args, **{one.arg: one.value for one in call.keywords})
    assert len(bound.args) + len(bound.kwargs) == len(call.args) + len(call.keywords)


@pytest.mark.parametrize("name", ["score", "observe", "make_vocabularies", "examples", "varied"])
def test_a_plug_in_can_override_what_the_docs_name(name):
    assert callable(pkgutil.resolve_name(f"phraseloom.neural.network:Network.{name}"))
