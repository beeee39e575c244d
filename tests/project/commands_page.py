"""The tables of docs/commands.md, from the commands themselves."""

import inspect
from typing import NamedTuple, get_args

from daydream_assets.cli import app
from daydream_assets.corpus.options import Filters, Scope
from daydream_assets.options import ArchiveOptions, CloneOptions, GitHubOptions, JudgeOptions, SweepOptions
from tests.support.checkout import ROOT

COMMANDS = ROOT / "docs/commands.md"
GENERATED = "<!-- The rest is generated: python -m tests.project.generate -->\n"
# The options that several commands take, each group printed once.
SHARED = {
    "Archive options": [*ArchiveOptions.model_fields],
    "GitHub options": [*GitHubOptions.model_fields],
    "Harvest options": [*CloneOptions.model_fields, *SweepOptions.model_fields, *JudgeOptions.model_fields],
    "Scope options": [*Scope.model_fields],
    "Filters": [name for name in Filters.model_fields if name not in Scope.model_fields],
}
# For each command: the arguments of an example, and the page that explains it.
GUIDES = {
    "corpus mine": ("acme/shop --since 90d", "[Mining](mining.md)"),
    "corpus reviewers": ("--repo acme/shop --by severity", "[Scorecard](scorecard.md)"),
    "corpus harvest": ("--dry-run", "[Harvest](harvest.md)"),
    "corpus label": ("19b74f12 --outcome rejected", "[Outcomes](outcomes.md)"),
    "corpus build": ("--label accepted --label contested", "[Builds](builds.md)"),
    "corpus explain": ("19b74f12", "[Builds](builds.md)"),
    "corpus export": ("--format sft --format kto", "[Exports](exports.md)"),
    "corpus evaluate": ("data/export --answers answers.jsonl", "[Evaluation](evaluation.md)"),
    "corpus report": ("--repo acme/shop", "[Scorecard](scorecard.md)"),
    "corpus verify": ("data/export", "[Builds](builds.md)"),
    "demo": ("", "[README](../README.md)"),
    "ui": ("--home data/demo/dagster", "[Dagster](dagster.md)"),
}


class Command(NamedTuple):
    name: str
    summary: str
    rows: dict[str, str]  # by option

    @property
    def title(self):
        return f"daydream {self.name}"

    def groups(self):
        return [title for title, options in SHARED.items() if self.rows.keys() >= set(options)]


def example(name):
    return f"{name} {GUIDES[name][0]}".strip()


def commands_page():
    commands = [_command(f"corpus {name}", app["corpus"][name]) for name in app["corpus"] if not name.startswith("-")]
    commands += [_command(name, app[name]) for name in ("demo", "ui")]
    parts = [_overview(commands), *map(_section, commands), "## Shared options"]
    parts += [_shared(title, commands) for title in SHARED]
    written_by_hand = COMMANDS.read_text(encoding="utf-8").partition(GENERATED)[0]
    return written_by_hand + GENERATED + "".join(f"\n{part}\n" for part in parts)


def _command(name, command):
    arguments = (each for each in command.assemble_argument_collection(parse_docstring=True) if each.show)
    rows = {each.name.removeprefix("--").replace("-", "_"): _row(each) for each in arguments}
    return Command(name, inspect.getdoc(command.default_command).splitlines()[0], rows)


def _row(argument):
    default = argument.field_info.default
    shown = f"`{default}`" if default and not argument.required else ""
    return f"| `{argument.name}{_placeholder(argument)}` | {shown} | {argument.parameter.help} |"


def _placeholder(argument):
    kinds = {argument.hint, *get_args(argument.hint)}
    if bool in kinds or not argument.name.startswith("--"):
        return ""
    return " NUMBER" if kinds & {int, float} else " VALUE"


def _overview(commands):
    rows = (f"| {_link(each.title, each.name)} | {each.summary} | {GUIDES[each.name][1]} |" for each in commands)
    return "\n".join(["## The commands", "", "| Command | What it does | Read more |", "| --- | --- | --- |", *rows])


def _section(command):
    shared = {option for title in command.groups() for option in SHARED[title]}
    own = [row for option, row in command.rows.items() if option not in shared]
    parts = [f"### {command.title}", command.summary, f"```console\ndaydream {example(command.name)}\n```", _table(own)]
    if groups := [_link(title, title) for title in command.groups()]:
        parts.append(f"It also takes: {', '.join(groups)}.")
    return "\n\n".join(parts)


def _shared(title, commands):
    takers = [each for each in commands if title in each.groups()]
    (table,) = {_table(each.rows[option] for option in SHARED[title]) for each in takers}  # the same for all of them
    names = [_link(each.title, f"`{each.name.split()[-1]}`") for each in takers]
    return f"### {title}\n\nFor {_listed(names)}.\n\n{table}"


def _table(rows):
    return "\n".join(["| Option | Default | Meaning |", "| --- | --- | --- |", *rows])


def _link(heading, text):
    return f"[{text}](#{heading.lower().replace(' ', '-')})"


def _listed(items):
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
