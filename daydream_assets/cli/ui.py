import os
import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from daydream_assets.cli.common import FLAT, Where
from daydream_assets.errors import DaydreamError
from daydream_assets.options import ArchiveOptions, GitHubOptions, absolute
from daydreamd.terminal import say


def ui(
    *,
    where: Where = None,
    github: Annotated[GitHubOptions | None, FLAT] = None,
    home: Path | None = None,
    port: Annotated[int, Parameter(validator=validators.Number(gte=1, lte=65535))] = 3000,
    print_home: bool = False,
) -> None:
    """Open the pipeline in Dagster, on loopback, with an instance that lasts.

    Args:
        home: The instance's folder, which also keeps the options given here. Default: one for each archive.
        port: Where the UI listens.
        print_home: Only make the instance, register the sessions and print its DAGSTER_HOME.
    """
    from daydream_assets.archive import Archive
    from daydream_assets.defs import instance, settings

    where = where or ArchiveOptions()
    if where.archive_dir or os.environ.get("DAYDREAM_ARCHIVE_DIR"):
        Archive(where)  # a mistyped path must not get an instance
    folder = absolute(str(home)) if home else instance.usual_home(where.archive_root())
    if not (folder / settings.FILE).exists():
        where = where.model_copy(update={"archive_dir": str(where.archive_root())})
    chosen = {"archive": where, "github": github or GitHubOptions()}
    with instance.enter_home(folder, chosen) as dagster:
        try:
            instance.register_sessions(dagster, Archive(settings.load_settings().archive))
        except DaydreamError as error:
            if print_home:
                raise
            say(str(error))
    if print_home:
        print(folder)
    else:
        _serve(folder / settings.FILE, port)


def _serve(settings_file: Path, port: int) -> None:
    say(f"Open http://127.0.0.1:{port} once it has started. The sensor and the schedules read {settings_file}.")
    command = ["-m", "dagster", "dev", "-m", "daydream_assets.definitions", "--host", "127.0.0.1", "--port", str(port)]
    os.execv(sys.executable, [sys.executable, *command])
