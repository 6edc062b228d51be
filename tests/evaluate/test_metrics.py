import pytest
from sacrebleu.metrics import BLEU

from phraseloom.evaluate.metrics import bleu_tokenizer, p_value_of_means, paired_bootstrap, resampled_means


@pytest.mark.parametrize(
    ("language", "text", "tokenizer"),
    [
        ("fr", "L’été.", "13a"),
        ("vi", "Tiếng Việt", "13a"),
        ("zh-TW", "你好", "zh"),
        ("ja", "こんにちは", "char"),
        ("th", "สวัสดี", "char"),
        ("ar", "مرحبا، بك", "intl"),
        ("ta", "வணக்கம்", "intl"),
    ],
)
def test_the_tokenizer_fits_the_language(language, text, tokenizer):
    assert bleu_tokenizer(language, [text], tokenized=False) == tokenizer
    assert bleu_tokenizer(language, [text], tokenized=True) == "none"


def test_only_a_real_difference_is_significant(toy_pairs):
    truth = [target for _, target in toy_pairs(200)]

    def spoilt(*remainders):
        return [line.replace("le", "la") if n % 4 in remainders else line for n, line in enumerate(truth)]

    metric = BLEU(references=[truth], force=True)
    outputs = [spoilt(0, 1), spoilt(0, 1), spoilt(2, 3), spoilt(0)]
    (first, same, equal, better), signature = paired_bootstrap(metric, outputs)
    assert first.bleu == pytest.approx(metric.corpus_score(outputs[0], None).score)
    assert (first.p_value, same.p_value) == (None, 1)
    assert equal.p_value > 0.05 > better.p_value
    assert "tok:13a" in signature

    baseline, alike, improved = (
        resampled_means(metric, runs) for runs in (outputs[:2], outputs[1:3], [outputs[3], truth])
    )
    assert improved[0] == pytest.approx((better.bleu + 100) / 2)
    assert p_value_of_means(baseline, baseline) == 1
    assert p_value_of_means(alike, baseline) > 0.05 > p_value_of_means(improved, baseline)
