import os
import subprocess
import sys


def test_a_reader_that_has_gone_is_no_error_and_stops_no_work(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    environment = {"HOME": str(tmp_path), "PYTHONUNBUFFERED": "1"}
    command = [sys.executable, "-m", "daydreamd", "demo"]
    ended = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, cwd=tmp_path, env=environment, check=False)
    os.close(writer)
    assert (ended.returncode, b"Broken pipe" in ended.stderr) == (0, False)
    assert (tmp_path / "demo-morning.md").exists()
