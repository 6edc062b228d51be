"""The check that Snakemake's private parts are as `internals` expects, and the caps on versions."""

import tomllib
from importlib.metadata import version

import pytest
import snakemake.api
from snakemake.jobs import Job
from snakemake.persistence import PersistenceBase
from snakemake.workflow import Workflow

from phraseloom.errors import UserError
from phraseloom.home import HOME
from phraseloom.planning.snakemake.internals import TESTED, check_snakemake


def test_the_installed_snakemake_is_the_tested_one_and_passes():
    check_snakemake()
    dependencies = tomllib.loads((HOME / "pyproject.toml").read_text())["project"]["dependencies"]
    assert any(one.startswith(f"snakemake[reports]>={TESTED},<") for one in dependencies)
    assert version("snakemake").startswith(f"{TESTED}.")


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda patch: patch.delattr(Workflow, "_prepare_dag"), "_prepare_dag"),
        (lambda patch: patch.delattr(Job, "output_mintime"), "output_mintime"),
        (lambda patch: patch.setattr(PersistenceBase, "started", lambda self, jobs: None), "started"),
        (lambda patch: patch.setattr(Workflow, "__post_init__", lambda self: None), "_onstart"),
        (lambda patch: patch.delattr(snakemake.persistence, "ParamsChange"), "ParamsChange"),
    ],
)
def test_a_snakemake_that_differs_is_refused(monkeypatch, change, named):
    monkeypatch.setattr(snakemake, "__version__", "9.99.0")
    change(monkeypatch)
    with pytest.raises(UserError, match=f"Snakemake 9.99.0 .*{named}.* Snakemake {TESTED}.*pip install"):
        check_snakemake()
