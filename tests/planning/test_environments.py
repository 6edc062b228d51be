"""The conda environments hold what the package depends on, in the same versions."""

import tomllib

import pytest
import yaml

from phraseloom.home import HOME

CONDA_NAMES = {
    "pytorch-cpu": "torch",
    "pytorch": "torch",
    "python-duckdb": "duckdb",
    "matplotlib-base": "matplotlib",
}


def as_for_pip(entry):
    name, *version = entry.split()[:2]  # a third word names the build
    return "".join([CONDA_NAMES.get(name, name), *version])


@pytest.mark.parametrize("name", ["cpu", "cuda"])
def test_an_environment_matches_the_package(name):
    project = tomllib.loads((HOME / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    _python, *conda, rest = yaml.safe_load((HOME / f"envs/{name}.yaml").read_text())["dependencies"]
    listed = {*map(as_for_pip, conda), *rest["pip"]}
    assert listed == {*project["dependencies"], *extras["moses"], *extras["pretrained"]}
