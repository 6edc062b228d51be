"""The live bars, as a job and a terminal see them."""

import os
import subprocess
import sys

from phraseloom.planning.snakemake.display import Display
from phraseloom.progress import DISPLAY_PIPE

JOB = """
import sys
from phraseloom import progress
progress.DISPLAY_INTERVAL = 0
progress.log.addHandler(progress.DisplayHandler())
progress.log.setLevel("INFO")
progress.log.info("Read [b]7[/b] pairs.")
progress.log.warning("A doubt.")
progress.Progress("counting", 200, interval=0).advance(50)
print("meant for the log", file=sys.stderr)
"""


def test_a_job_gets_its_own_bar_and_leaves_its_last_message(capfd, monkeypatch, tmp_path):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("COLUMNS", "100")
    (log := tmp_path / "log").write_text("chatter\nerror: no luck.\n")
    display = Display()
    try:
        display.start(1, "train one", ["models/one"], str(log))
        display.start(2, "train one_more", ["models/one_more"], str(log))
        subprocess.run([sys.executable, "-c", JOB, "-o", "models/one_more"], check=True)
        display.end(1, failed=True)
        display.end(2)
    finally:
        display.close()
    os.write(2, b"restored")
    screen = capfd.readouterr().err
    rows = screen.splitlines()
    assert {"train one_more" in row for row in rows if "counting: 50 of 200 (25%)" in row} == {True}
    assert any("train one_more" in row and "Read [b]7[/b] pairs." in row for row in rows)
    assert "A doubt." in screen and "error: no luck." in screen and screen.endswith("restored")
    assert "chatter" not in screen and "meant for the log" not in screen and DISPLAY_PIPE not in os.environ
