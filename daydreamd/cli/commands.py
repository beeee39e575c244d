"""The commands and their arguments. What each one does is said in the list of commands."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from daydreamd.common.errors import DaydreamError, MissingExtra
from daydreamd.common.terminal import say
from daydreamd.core.options import Dream, Options, read_config
from daydreamd.core.state.search import Search

Flag = Annotated[bool, Parameter(negative=())]


def dream(
    path: Path | None = None,
    /,
    *,
    options: Annotated[Options | None, Parameter(name="*")] = None,
    config: Path | None = None,
    dry_run: Flag = False,
    json: Flag = False,
) -> None:
    """
    Parameters
    ----------
    path
        The notes: a folder, or the file that the adapter reads.
    config
        A YAML file of these options and `path`. Flags win over it.
    dry_run
        List the pairs and their estimated cost, and call no model.
    json
        Print one JSON object a line, best first.
    """
    chosen = _chosen(path, config, options)
    from daydreamd.cli import nights

    (nights.preview if dry_run else nights.run)(chosen, as_json=json)


def review(morning: Path | None = None, /, *, keep_in: Path | None = None) -> None:
    """
    Parameters
    ----------
    morning
        The file that you ticked. Unset, the latest morning.
    keep_in
        A folder in which each kept dream is written once, as a note. Unset, that of the vault's latest night.
    """
    from daydreamd.cli import marks

    marks.review(morning or marks.latest_morning(), keep_in)


def list_dreams(
    path: Path | None = None, /, *, search: Annotated[Search | None, Parameter(name="*")] = None, json: Flag = False
) -> None:
    """
    Parameters
    ----------
    path
        The vault. Unset, every one that has had a night.
    json
        Print each dream whole, as one JSON object a line.
    """
    from daydreamd.cli import vaults

    vaults.list_dreams(path, search or Search(), as_json=json)


def status(path: Path | None = None, /, *, json: Flag = False) -> None:
    """
    Parameters
    ----------
    path
        The vault. Unset, every one that has had a night.
    json
        Print one JSON object a vault.
    """
    from daydreamd.cli import vaults

    vaults.status(path, as_json=json)


def unexclude(path: Path, glob: str, /, *more: str) -> None:
    """
    Parameters
    ----------
    path
        The notes for which it was given.
    glob
        The exclusion, as it was written.
    more
        Any others.
    """
    from daydreamd.core.state.exclusions import lift_exclusions

    lift_exclusions(path, globs := [glob, *more])
    say(f"No longer excluded: {', '.join(globs)}. A config file that lists one will exclude it again.")


def skill(path: Path | None = None, /, *, out: Path | None = None, config: Path | None = None) -> None:
    """
    Parameters
    ----------
    path
        The vault, if more than one has had a night.
    out
        The file to write. Unset, .claude/skills/daydreamd-VAULT/SKILL.md.
    config
        A night's YAML file. Its exclusions hold, and so do those of the vault's earlier nights.
    """
    from daydreamd.cli import vaults

    vaults.skill(read_config(config, path) if config else vaults.only_vault(path), out)


def mcp(
    path: Path | None = None,
    /,
    *,
    options: Annotated[Options | None, Parameter(name="*")] = None,
    config: Path | None = None,
) -> None:
    """
    Parameters
    ----------
    path
        The notes: a folder, or the file that the adapter reads.
    config
        A YAML file of these options and `path`. Flags win over it.
    """
    chosen = _chosen(path, config, options)
    try:
        from daydreamd.mcp.server import build_server
    except ModuleNotFoundError as error:
        raise MissingExtra("The MCP server", "mcp") from error

    build_server(chosen).run("stdio")


def demo(*, out: Path = Path("demo-morning.md")) -> None:
    """
    Parameters
    ----------
    out
        Where to write the morning.
    """
    from daydreamd.adapters import load_corpus
    from daydreamd.cli import nights
    from daydreamd.core.state.ledger import Ledger

    notes = Path(__file__).parents[1] / "sample_notes"
    Ledger.of(notes, "fake", load_corpus("markdown", notes)).start_over()
    nights.run(Dream(path=notes, out=out, backend="fake", pairing="local", n=4))
    say("The pairs are really ranked, but the answers are canned. For yours: daydreamd dream PATH --dry-run")


def _chosen(path: Path | None, config: Path | None, flags: Options | None) -> Dream:
    if config:
        base = read_config(config, path)
    elif path:
        base = Dream(path=path)
    else:
        raise DaydreamError("Give the path of your notes, or --config FILE.")
    return base.overridden(flags.model_dump(exclude_unset=True) if flags else {})
