import json
from dataclasses import dataclass

import pytest

from daydreamd.backends.base import KEY_VARIABLES
from daydreamd.cli import main
from tests.support.providers import Model
from tests.support.vaults import Writer, write


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for variable in (*KEY_VARIABLES, "DAYDREAM_SETTINGS", "DAGSTER_HOME"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("DAYDREAMD_HOME", str(tmp_path / "home"))
    monkeypatch.setattr("daydreamd.backends.caller.FIRST_WAIT_SECONDS", 0)
    monkeypatch.chdir(tmp_path)
    return tmp_path / "home"


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def rows(self):
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def pairs(self):
        return [frozenset([row["note_a"], row["note_b"]]) for row in self.rows]


@pytest.fixture
def cli(capsys):
    def run(*arguments):
        status = 0
        try:
            main(list(map(str, arguments)))
        except SystemExit as stop:
            status = stop.code
        return Result(status, *capsys.readouterr())

    return run


@pytest.fixture
def vault(tmp_path):
    return write(tmp_path / "vault", Writer().vault(12, subjects=4, planted=3)[0])


@pytest.fixture
def model(server):
    return Model(server)


@pytest.fixture
def dream(cli, vault, model):
    def run(*arguments, n=3, path=vault):
        return cli("dream", path, "--backend", "openrouter", "--pairing", "local", "--n", n, *arguments)

    return run


@pytest.fixture
def night(dream):
    """The three dreams of a night that has been had."""
    return dream("--json").rows
