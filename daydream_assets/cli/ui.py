import os
import signal
import socket
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter, validators

from daydream_assets.cli.common import FLAT, Where
from daydream_assets.errors import DaydreamError
from daydream_assets.options import ArchiveOptions, GitHubOptions, absolute
from daydreamd.common.terminal import say

if TYPE_CHECKING:
    from daydream_assets.defs.settings import Settings

HOST, PORT = "127.0.0.1", 3000
DEFINITIONS = "daydream_assets.definitions"


def ui(
    *,
    where: Where = None,
    github: Annotated[GitHubOptions | None, FLAT] = None,
    home: Path | None = None,
    port: Annotated[int, Parameter(validator=validators.Number(gte=1, lte=65535))] = PORT,
    print_home: bool = False,
) -> None:
    """Open the pipeline in Dagster, on loopback, with an instance that lasts.

    Args:
        home: The instance's folder, which also keeps the options given here. Default: one for each archive.
        port: Where the UI listens.
        print_home: Only make the instance, register the sessions and print its DAGSTER_HOME.
    """
    from daydream_assets.archive import Archive
    from daydream_assets.defs import settings
    from daydream_assets.defs.deployment import instance

    where = _archive_options(where or ArchiveOptions(), home)
    folder = absolute(str(home)) if home else instance.usual_home(where.archive_root())
    if not (folder / settings.FILE).exists():
        where = where.model_copy(update={"archive_dir": str(where.archive_root())})
    chosen = {"archive": where, "github": github or GitHubOptions()}
    if not print_home:
        _require_free(port)
    with instance.enter_home(folder, chosen, {"build": {"out": "corpus/daydream.jsonl"}}) as dagster:
        only_vaults = _has_only_vaults(saved := settings.load_settings())
        try:
            if not only_vaults:
                instance.register_sessions(dagster, Archive(saved.archive))
        except DaydreamError as error:
            if print_home:
                raise
            say(str(error))
    if print_home:
        print(folder)
    else:
        say(f"Every launch takes its defaults from {settings.settings_path()}.")
        say(f"Once it has started, {_first_steps(port, only_vaults)}. Ctrl-C stops it.")
        _serve(port)


def start_page(port: int = PORT, job: str = "refresh") -> str:
    """The job `refresh` needs no partition and no config."""
    return f"http://{HOST}:{port}/locations/{DEFINITIONS}/jobs/{job}"


def _has_only_vaults(saved: "Settings") -> bool:
    """The usual archive is missing for most who have only notes. Any other that is missing is a mistake."""
    root = saved.archive.archive_root()
    has_reviews = root.exists() or root != ArchiveOptions().archive_root() or saved.mine.repositories
    return bool(saved.vaults) and not has_reviews


def _first_steps(port: int, only_vaults: bool) -> str:
    if not only_vaults:
        return f"open {start_page(port)} and press Materialize all"
    return (
        f"open {start_page(port, 'dream')}. For a night now, press Materialize all, and choose today and your vault. "
        "For one every night, turn on its schedule under Automation"
    )


def _archive_options(given: ArchiveOptions, home: Path | None) -> ArchiveOptions:
    """Flags win over $DAYDREAM_SETTINGS, which could put another archive's sessions into the instance."""
    from daydream_assets.archive import Archive
    from daydream_assets.defs import settings

    if given.archive_dir or os.environ.get("DAYDREAM_ARCHIVE_DIR"):
        Archive(given)  # a mistyped path must not get an instance
    if given.archive_dir or home:
        os.environ.pop(settings.VARIABLE, None)
    if not os.environ.get(settings.VARIABLE):
        return given
    return settings.overridden(settings.load_settings().archive, given.model_dump(exclude_unset=True))


def _require_free(port: int) -> None:
    """Dagster would start its daemon first, and then fail with a traceback."""
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        raise DaydreamError(f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}. Try --port.") from error


def _serve(port: int) -> None:
    command = ["dev", "-m", DEFINITIONS, "--host", HOST, "--port", str(port)]
    quiet = ["-W", "ignore:Function `dev_command` is superseded"]  # by `dg`, which is another package
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # a script's `&` ignores it, and Dagster then ignores `kill` too
    os.execv(sys.executable, [sys.executable, *quiet, "-m", "dagster", *command])
