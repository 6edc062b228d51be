"""Which pretrained model to try for a pair of languages: the smallest that knows it."""

from typing import NamedTuple

from phraseloom.text.languages import primary, same_script

# OPUS-MT has a model into English and one out of it for each of these, named after the two codes.
_OPUS = "ar bg ca cs da de es et fi fr hi hu id it nl ru sk sv uk vi zh"
_M2M = (
    "af am ar ast az ba be bg bn br bs ca ceb cs cy da de el en es et fa ff fi fr fy ga gd gl gu ha he hi hr "
    "ht hu hy id ig ilo is it ja jv ka kk km kn ko lb lg ln lo lt lv mg mk ml mn mr ms my ne nl no ns oc or "
    "pa pl ps pt ro ru sd si sk sl so sq sr ss su sv sw ta th tl tn tr uk ur uz vi wo xh yi yo zh zu"
)


class Choice(NamedTuple):
    model: str
    note: str  # its licence


def model_to_try(source: str, target: str) -> Choice:
    first, second = pair = primary(source), primary(target)
    if first != second and "en" in pair and {*pair} - {"en"} <= set(_OPUS.split()):
        return Choice(
            f"Helsinki-NLP/opus-mt-{first}-{second}", "licence: CC BY 4.0, or Apache 2.0 if its page says so"
        )
    if {*pair} <= set(_M2M.split()) and same_script(source, first) and same_script(target, second):
        return Choice("facebook/m2m100_418M", "licence: MIT")
    return Choice(
        "facebook/nllb-200-distilled-600M",
        "if it has both languages; licence: CC BY-NC 4.0, no commercial use",
    )
