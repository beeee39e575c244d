"""Fetching behind a proxy and a private authority, and the clone that it leaves."""

import base64
import os
import subprocess

import pytest

from daydream_assets.demo.stories import populate
from daydream_assets.harvest.evidence import CouldNotLook
from daydream_assets.harvest.git.repository import packs, transport
from daydream_assets.harvest.git.repository.clone import open_clone
from tests.support.github.network import certificate, proxy_to
from tests.support.github.server import GitHub


@pytest.fixture(scope="module")
def secure(tmp_path_factory):
    root = tmp_path_factory.mktemp("secure")
    server, (context, authority) = GitHub(root), certificate(root)
    server.socket, server.authority = context.wrap_socket(server.socket, server_side=True), authority
    server.origin = server.url.replace("http:", "https:")
    populate(server.world, ["acme/shop"], runs=1, seed=1)
    server.publish()
    with server:
        yield server


@pytest.fixture
def proxy(secure):
    with proxy_to(secure.server_port) as server:
        yield server


@pytest.fixture
def fetch(secure, proxy, tmp_path, monkeypatch):
    """With these variables and this git config alone. Returns whether the default branch arrived."""
    for name in [name for name in os.environ if name.lower().endswith("_proxy") or "SSL_" in name]:
        monkeypatch.delenv(name)
    places = {"proxy": proxy.address, "ca": secure.authority, "origin": secure.origin}

    def run(variables, config):
        (tmp_path / "gitconfig").write_text(config.format(**places))
        isolated = {"GIT_CONFIG_GLOBAL": str(tmp_path / "gitconfig"), "GIT_CONFIG_NOSYSTEM": "1"}
        for name, value in (variables | isolated).items():
            monkeypatch.setenv(name, value.format(**places))
        with open_clone(tmp_path / "clone.git", f"{secure.origin}/acme/shop.git", None, afresh=False) as clone:
            clone.fetch_commits(["main"], [])
            return clone.has(clone.tips("main")[0])

    return run


@pytest.mark.parametrize(
    ("variables", "config", "proxied"),
    [
        ({}, "", False),
        ({"HTTPS_PROXY": "http://{proxy}"}, "", True),
        ({"https_proxy": "{proxy}"}, "", True),
        ({"ALL_PROXY": "http://{proxy}"}, "", True),
        ({"http_proxy": "http://{proxy}"}, "", False),
        ({"HTTPS_PROXY": "http://{proxy}", "NO_PROXY": "example.test, 127.0.0.1"}, "", False),
        ({}, "[http]\nproxy = {proxy}", True),
        ({"no_proxy": "*"}, "[http]\nproxy = {proxy}", False),
        ({}, '[http "{origin}"]\nproxy = http://{proxy}', True),
        ({}, '[http "https://example.test"]\nproxy = http://{proxy}', False),
        ({"HTTPS_PROXY": "http://{proxy}"}, '[http "{origin}"]\nproxy = ""\n[http]\nproxy = {proxy}', False),
    ],
)
def test_the_proxy_is_the_one_that_git_would_use(fetch, proxy, variables, config, proxied):
    assert fetch(variables | {"GIT_SSL_CAINFO": "{ca}"}, config + "\n")
    assert bool(proxy.logins) == proxied


def test_a_proxy_is_given_its_password(fetch, proxy):
    assert fetch({"HTTPS_PROXY": "http://me:p%40ss@{proxy}", "SSL_CERT_FILE": "{ca}"}, "")
    assert set(proxy.logins) == {f"Basic {base64.b64encode(b'me:p@ss').decode()}"}


def test_git_config_names_the_authority_but_sends_no_headers(fetch, secure):
    assert fetch({}, "[http]\nsslCAInfo = {ca}\nextraHeader = Authorization: for-another-host\n")
    assert set(secure.authorizations) == {None}


@pytest.mark.parametrize(
    ("variables", "says"),
    [({}, "certificate verify failed"), ({"HTTPS_PROXY": "socks5://me:hunter2@{proxy}"}, "not an http:// or https://")],
)
def test_what_stands_in_the_way_is_named(fetch, variables, says):
    with pytest.raises(CouldNotLook, match=says) as caught:
        fetch(variables, "")
    assert "hunter2" not in str(caught.value)


@pytest.fixture
def truth(team, world):
    return populate(world, ["acme/shop", "acme/warehouse"], runs=16, seed=5)


def clones(team):
    found = sorted(team.cache.glob("repos/_blobless/*.git"))
    assert len(found) == 2
    return found


def fsck(clone):
    return subprocess.run(["git", "-C", clone, "fsck"], capture_output=True).returncode


def test_a_stalled_download_costs_only_its_own_repositorys_runs(team, github, truth, monkeypatch):
    with monkeypatch.context() as hurried:
        hurried.setattr(transport, "STALL_SECONDS", 2)
        github.stalls = lambda path: path == "/acme/shop.git/git-upload-pack"
        failures = team.harvest()["failures"]
    assert {cause.rpartition("/")[2] for cause in failures.values()} == {
        "shop.git cannot be fetched: the download stalled"
    }
    assert team.labels() == {key: label for key, label in truth.items() if key not in failures} != {}
    github.stalls = lambda _: False
    team.harvest()
    assert team.labels() == truth


def test_git_takes_a_clone_for_a_partial_one_even_if_it_was_not_made_so(team, truth):
    team.harvest()
    assert list(map(fsck, clones(team))) == [0, 0]
    for clone in clones(team):  # as 0.1.0 left them
        subprocess.run(["git", "-C", clone, "config", "--remove-section", "remote.origin"], check=True)
        for marker in clone.glob("objects/pack/*.promisor"):
            marker.unlink()
        assert fsck(clone) != 0
    team.harvest("--refresh")
    assert list(map(fsck, clones(team))) == [0, 0]


def test_many_packs_are_merged(team, truth, monkeypatch):
    team.harvest()
    monkeypatch.setattr(packs, "MOST_SMALL_PACKS", 1)
    for clone in clones(team):
        assert len(list(clone.glob("objects/pack/*.pack"))) > 1
    team.harvest("--refresh")
    assert [len(list(clone.glob("objects/pack/*"))) for clone in clones(team)] == [3, 3]
    assert (list(map(fsck, clones(team))), team.labels()) == ([0, 0], truth)
