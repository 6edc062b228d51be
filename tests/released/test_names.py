"""A program written against an earlier release still finds every name, argument, flag, key and rule."""

import json
import runpy
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import pytest

import phraseloom

HERE = Path(__file__).parent
today = SimpleNamespace(**runpy.run_path(HERE / "public_names.py"))


@pytest.fixture(params=sorted(HERE.glob("*.names.json")), ids=lambda path: path.name)
def released(request):
    return json.loads(request.param.read_bytes())


def takes_the_same_calls(function, before):
    """Whether old parameters keep their places and defaults, and new ones are optional."""
    now = today.parameters(function)
    places = [[name.rstrip("=") for name in names if name[0] != "*"] for names in (before, now)]
    optional = {name.strip("*="): name.endswith("=") for name in now}
    was_optional = {name.strip("*="): name.endswith("=") for name in before}
    return (
        places[1][: len(places[0])] == places[0]
        and was_optional.keys() <= optional.keys()
        and all(has_default >= was_optional.get(name, True) for name, has_default in optional.items())
    )


@pytest.mark.parametrize(
    ("function", "same"),
    [
        (lambda a, b=1, c=2: 0, True),
        (lambda a, b: 0, False),
        (lambda b, a=1: 0, False),
        (lambda a, b=1, *, c: 0, False),
        (lambda a: 0, False),
    ],
)
def test_the_comparison_of_parameters(function, same):
    assert takes_the_same_calls(function, ["a", "b="]) == same


def test_functions_and_classes(released):
    assert all(hasattr(phraseloom, name) for name in released["top"])
    owners = {import_module(name): names for name, names in released["modules"].items()}
    owners |= {getattr(phraseloom, name): names for name, names in released["methods"].items()}
    broken = [
        f"{owner.__name__}.{name}"
        for owner, names in owners.items()
        for name, before in names.items()
        if not (hasattr(owner, name) and takes_the_same_calls(getattr(owner, name), before))
    ]
    assert not broken


def test_commands_keys_and_rules(released):
    for before, now in (released["commands"], today.commands()), (released["config"], today.config_keys()):
        assert not [(name, key) for name in before for key in before[name] if key not in now[name]]
        assert before.keys() <= now.keys()
    assert set(released["rules"]) <= set(today.rules())
