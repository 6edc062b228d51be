"""A model in transformers, which is how it is fine-tuned, and what it is converted from."""

import json
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch

from phraseloom.errors import UserError
from phraseloom.files import PathLike
from phraseloom.pretrained.direction import Direction
from phraseloom.pretrained.folder import TO_BUILD, read_pretrained, require, weight_files
from phraseloom.pretrained.subwords import PIECES, TOKENIZER, Cutter, Spelling, Subwords

LOCAL: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
NOISE = 0.5  # in a new character's embedding, as a share of the spread of the others


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".")[:200] or type(error).__name__


@contextmanager
def loading(model: PathLike) -> Iterator[None]:
    """Keep transformers quiet, and turn its many kinds of error into one message."""
    require(TO_BUILD)
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    except UserError as error:
        raise UserError(str(error), model) from None
    except Exception as error:
        raise UserError(
            f"cannot be loaded as a translation model ({first_line(error)}). Give an encoder-decoder with "
            "its tokeniser and weights, which needs no code of its own.",
            model,
        ) from None


def load_tokenizer(folder: Path) -> Any:
    """Given no files, transformers makes a tokeniser that knows no word."""
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(folder, **LOCAL)
    if not any((folder / name).is_file() for name in tokenizer.vocab_files_names.values()):
        names = " or ".join(sorted(tokenizer.vocab_files_names.values()))
        raise UserError(f"has no tokeniser. Copy its {names} into the folder.")
    if getattr(tokenizer, "separate_vocabs", False):
        raise UserError("has a vocabulary for each language, which CTranslate2 cannot run. Choose another.")
    return tokenizer


def load_weights(folder: Path, **changes: Any) -> Any:
    """`changes` are to its configuration. Pickled weights are read by torch's loader for plain tensors."""
    from transformers import AutoConfig, AutoModelForSeq2SeqLM

    for index in (
        path for path in weight_files(folder) if path.suffix == ".json"
    ):  # of weights in several files
        own = {path.name for path in folder.iterdir()}
        if lacking := set(json.loads(index.read_bytes())["weight_map"].values()) - own:
            raise UserError(f"needs {min(lacking)}, which is no file of its own. Copy it again.")
    config = AutoConfig.from_pretrained(folder, **LOCAL)
    config.update({key: value for key, value in changes.items() if hasattr(config, key)})
    # The attention is named here because a model's configuration could name code to download for it.
    network, report = AutoModelForSeq2SeqLM.from_pretrained(
        folder,
        config=config,
        weights_only=True,
        dtype=torch.float32,
        attn_implementation="eager",
        output_loading_info=True,
        **LOCAL,
    )
    if lacking := {name for name in report["missing_keys"] if "embed_positions" not in name}:
        raise UserError(f"lacks the weights {min(lacking)}. Copy it again.")
    return network


def save_weights(network: Any, folder: Path) -> None:
    """With its configuration. Nothing but the start of a translation is read from that for generating."""
    from transformers import GenerationConfig

    start = network.generation_config.decoder_start_token_id
    network.generation_config = GenerationConfig(decoder_start_token_id=start)
    network.save_pretrained(folder)


def _tokenizer_files(tokenizer: Any) -> dict[str, bytes]:
    if hasattr(tokenizer, "backend_tokenizer"):
        return {TOKENIZER: tokenizer.backend_tokenizer.to_str().encode()}
    return {
        name: (getattr(tokenizer, f"spm_{side}", None) or tokenizer.sp_model).serialized_model_proto()
        for side, name in PIECES.items()
    }


def _spelling(tokenizer: Any, start: int | None, direction: Direction) -> Spelling:
    """Found by asking the tokeniser for its tokens around an empty sentence."""
    spell, end = tokenizer.convert_ids_to_tokens, tokenizer.eos_token
    if direction.target_code:
        tokenizer.src_lang, tokenizer.tgt_lang = direction.source_code, direction.target_code
    source, target = (
        spell(tokenizer(direction.prefix.strip()).input_ids),
        spell(tokenizer(text_target="").input_ids),
    )
    opening, closing = target[: target.index(end)], target[target.index(end) + 1 :]
    if closing and start != tokenizer.eos_token_id:  # the first mBART starts from the language
        first = closing[0]
    else:
        first, opening = spell(start), opening + closing
    special = {*tokenizer.all_special_tokens, *getattr(tokenizer, "lang_token_to_id", ())}
    special.update(getattr(tokenizer, "supported_language_codes", ()))
    at = source.index(end)
    return Spelling(source[:at], source[at:], first, opening, end, tokenizer.unk_token, sorted(special))


class PretrainedNetwork:
    """The model in a folder from `fetch` or `fine_tune`. `vocabulary` has a token for each embedding."""

    def __init__(self, folder: Path, **changes: Any) -> None:
        self.record = read_pretrained(folder)
        with loading(folder):
            self.tokenizer, self.module = load_tokenizer(folder), load_weights(folder, **changes).eval()
            start = self.module.generation_config.decoder_start_token_id
            self.spelling = _spelling(self.tokenizer, start, self.record.direction)
            self.files = _tokenizer_files(self.tokenizer)
        self._cutter = Cutter(self.files)
        known = self.tokenizer.get_vocab() | getattr(self.tokenizer, "lang_token_to_id", {})
        names = {number: token for token, number in known.items()}
        rows = range(len(self.embeddings) - len(self.record.characters))
        unused = [f"<unused {number}>" for number in rows if number not in names]
        self.spelling = self.spelling._replace(special=[*self.spelling.special, *unused])
        self.vocabulary = [*(names.get(n, f"<unused {n}>") for n in rows), *self.record.characters]
        if self.module.config.model_type == "marian":  # whose decoder starts from zeros
            self.embeddings[self.vocabulary.index(self.spelling.start)] = 0

    @property
    def embeddings(self) -> torch.Tensor:
        return self.module.get_input_embeddings().weight.data

    def subwords(self) -> Subwords:
        return Subwords(self._cutter, set(self.vocabulary), self.spelling, self.record.characters)

    @property
    def tables(self) -> list[torch.Tensor]:
        """The weights that have a row for each token: one, unless the output has its own."""
        sides = self.module.get_encoder(), self.module.get_decoder()
        tables = [
            self.module.get_input_embeddings(),
            *(side.embed_tokens for side in sides),
            self.module.lm_head,
        ]
        return list(dict.fromkeys(table.weight for table in tables))

    def add_characters(self, characters: str) -> None:
        """Each starts near its relatives, as `Ä` does near `ä` and `A`, with noise to tell them apart.

        transformers' own resizing would replace the output layer of Flan-T5 or mT5 with the embeddings.
        """
        numbers = {token: at for at, token in enumerate(self.vocabulary)}
        kin = [{one.lower(), unicodedata.normalize("NFKD", one)[0]} & numbers.keys() for one in characters]
        for table in self.tables:
            rows, mean = table.data, table.data.mean(dim=0)
            new = torch.stack(
                [rows[sorted(numbers[one] for one in own)].mean(dim=0) if own else mean for own in kin]
            )
            table.data = torch.cat([rows, new + NOISE * rows.std() * torch.randn(new.shape).to(rows.device)])
        self.vocabulary += characters
        module, size = self.module, len(self.vocabulary)
        if hasattr(module, "final_logits_bias"):
            module.final_logits_bias = torch.nn.functional.pad(module.final_logits_bias, (0, len(characters)))
        module.config.update(
            {key: size for key in ("vocab_size", "decoder_vocab_size") if hasattr(module.config, key)}
        )
        self.record = self.record._replace(characters=self.record.characters + characters)
