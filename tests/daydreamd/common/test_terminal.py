import os
import re
import subprocess
import sys

from tests.support.processes import on_a_terminal

TWO_TASKS = """
import threading
from daydreamd.common.terminal import progress_bars
with progress_bars() as progress:
    progress("Reading", 2, 2)
    progress("Asking", 3, 7)
    assert threading.active_count() == 1
"""


def test_a_bar_shows_its_own_counts_from_the_start_and_needs_no_thread():
    assert set(re.findall(r"\d+/\d+", on_a_terminal("-c", TWO_TASKS, stream="stderr"))) == {"2/2", "3/7"}


def test_a_reader_that_has_gone_is_no_error_and_stops_no_work(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    environment = {"HOME": str(tmp_path), "PYTHONUNBUFFERED": "1"}
    command = [sys.executable, "-m", "daydreamd", "demo"]
    ended = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, cwd=tmp_path, env=environment, check=False)
    os.close(writer)
    assert (ended.returncode, b"Broken pipe" in ended.stderr) == (0, False)
    assert (tmp_path / "demo-morning.md").exists()
