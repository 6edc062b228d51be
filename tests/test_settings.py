"""One judge of settings, whichever way they come."""

import dataclasses
import json
import math
import subprocess
import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

from phraseloom import UserError
from phraseloom.cli import cli
from phraseloom.lm.model import LanguageModel
from phraseloom.planning.config.read import read_config
from phraseloom.planning.config.resolve import resolve
from phraseloom.planning.plan.plan import Plan
from phraseloom.planning.schema import SECTIONS
from phraseloom.scorers import SCORERS
from phraseloom.settings import build
from phraseloom.spill import database, parquet

DEMO = {"corpus": {"train": "builtin:demo"}}


def bad_values(default):
    yield from ({"a": 1}, [[]])
    if type(default) in (int, float):
        yield from (True, "many", None, math.nan, -(10**30))
    if type(default) is int:
        yield from (3.0, 1e9, 10**30)


@pytest.mark.parametrize("section", SECTIONS)
def test_every_way_in_refuses_a_bad_value_alike(section):
    kind = SECTIONS[section]
    for field in dataclasses.fields(kind):
        for value in bad_values(field.default):
            with pytest.raises(UserError) as in_library:
                kind(**{field.name: value})
            with pytest.raises(UserError, match=f"'{field.name}' cannot (be|hold)"):
                build(kind, {field.name: value})
            if field is dataclasses.fields(kind)[0]:  # the slow way in
                with pytest.raises(UserError) as in_config:
                    resolve({section: {field.name: value}})
                assert str(in_config.value).endswith(str(in_library.value).removeprefix("the setting '"))


@pytest.mark.parametrize(
    ("section", "values", "message"),
    [
        ("read", {"delimiter": ";;"}, "at most 1"),
        ("decode", {"pop_limit": 10**9}, "at most 100,000"),
        ("rnn", {"hidden": 10**7}, "at most 16,384"),
        ("tune", {"optimizer": "mria"}, "Did you mean 'mira'"),
    ],
)
def test_bounds(section, values, message):
    for make in lambda: build(SECTIONS[section], values), lambda: resolve({section: values}):
        with pytest.raises(UserError, match=message):
            make()


@pytest.mark.parametrize("section", SECTIONS)
def test_the_defaults_keep_their_own_bounds(section):
    defaults = dataclasses.asdict(SECTIONS[section]())
    assert resolve({section: defaults})[section] == defaults


def test_default_settings_do_not_import_the_validator():
    code = "import sys, phraseloom.cli, phraseloom.lm.settings as s; s.SelectSettings(); print(*sys.modules)"
    assert "jsonschema" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()


def test_numpys_numbers_are_numbers():
    assert SECTIONS["decode"](np.int64(5), np.float32(1)).pop_limit == 5


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("lm:\n  order: 3\nseed: 1\nlm:\n  prune: 1", "line 4: the key 'lm' is repeated"),
        ("lm: {order: 3, order: 4}", "'order' is repeated"),
        ("a: " + "[" * 5000 + "]" * 5000, "nested"),
        ("a: &a [*a]", "nested"),
        ("a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12)), "values"),
        ("output: 2024-13-45", "not valid YAML"),
    ],
    ids=range(6),
)
def test_yaml_that_is_refused(tmp_path, text, message):
    (tmp_path / "config.yaml").write_text(text)
    with pytest.raises(UserError, match=message):
        read_config(tmp_path / "config.yaml")


def test_a_merged_key_may_be_overridden(tmp_path):
    (tmp_path / "config.yaml").write_text("rnn: &small {steps: 1, batch: 2}\ncslm: {<<: *small, steps: 3}")
    assert read_config(tmp_path / "config.yaml")["cslm"] == {"steps": 3, "batch": 2}


@pytest.mark.parametrize("output", [__file__, f"{__file__}/inside", "a<b>", "{a}"])
def test_an_output_that_cannot_be(output):
    with pytest.raises(UserError, match="'output'"):
        Plan(DEMO | {"output": output})


@pytest.mark.parametrize(
    ("section", "values", "system"),
    [
        ("attention", {"shortlist": 9}, "attention"),
        ("zou", {"initialisation": "paper"}, "zou"),
        ("rnn", {"merges": 9}, "rnn"),
        ("align", {"tension": 1}, "baseline"),
        ("select", {"keep": 0.1}, "baseline"),
    ],
)
def test_a_setting_without_effect_warns_and_reruns_nothing(section, values, system):
    plain, changed = (Plan(DEMO | {"systems": [system]} | keys) for keys in ({}, {section: values}))
    (warning,) = changed.warnings
    assert f"'{section}.{next(iter(values))}' does not apply" in warning and not plain.warnings
    before, after = (
        plan.training.arguments if section in SCORERS else plan.settings for plan in (plain, changed)
    )
    assert before(section) == after(section)


def test_lm_takes_settings_and_its_flags_win(tmp_path, write_lines):
    command = [
        "lm",
        str(write_lines(tmp_path / "text", ["a b c d e"])),
        "--mapped",
        "-o",
        str(tmp_path / "lm"),
    ]
    for flags, order in ([], 2), (["--order", "3"], 3):
        CliRunner().invoke(
            cli, [*command, "--settings", json.dumps({"order": 2}), *flags], catch_exceptions=False
        )
        assert LanguageModel.load(tmp_path / "lm").order == order


@pytest.mark.parametrize("name", ["a\\b [1]", "a\\b", "it's [1]*?"])
def test_the_database_reads_a_file_of_any_name(tmp_path, name):
    (tmp_path / name).mkdir()
    pq.write_table(pa.table({"n": [7]}), tmp_path / name / "rows.parquet")
    with database(tmp_path / name, 1000) as connection:
        assert connection.sql(f"SELECT n FROM {parquet(tmp_path / name / 'rows.parquet')}").fetchall() == [
            (7,)
        ]
