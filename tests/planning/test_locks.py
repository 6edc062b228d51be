import pytest

from phraseloom.errors import UserError
from phraseloom.planning.snakemake.locks import JOBS_LOCK, claim_output


def test_a_folder_with_other_peoples_files_is_refused(tmp_path):
    (tmp_path / "glossary.tsv").write_text("mine")
    with pytest.raises(UserError, match=r"glossary\.tsv: is no result of a run"):
        claim_output(tmp_path)


def test_a_second_run_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv(JOBS_LOCK, "")  # so that it is put back
    claim_output(tmp_path)
    with pytest.raises(UserError, match="another run is writing here"):
        claim_output(tmp_path)
