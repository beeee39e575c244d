"""The option tables of docs/commands.md, from the commands themselves."""

import inspect

from daydream_assets.cli import app
from tests.support.checkout import ROOT

COMMANDS = ROOT / "docs/commands.md"
GENERATED = "<!-- The rest is generated: python -m tests.project.generate -->\n"


def option_tables():
    commands = [f"corpus {name}" for name in app["corpus"] if not name.startswith("-")] + ["demo", "ui"]
    for name in commands:
        command = app["corpus"][name.split()[1]] if " " in name else app[name]
        yield f"\n## daydream {name}\n\n{inspect.getdoc(command.default_command).splitlines()[0]}\n\n"
        yield "| Option | Default | Meaning |\n| --- | --- | --- |\n"
        for each in command.assemble_argument_collection(parse_docstring=True):
            if each.show:
                default = each.field_info.default
                shown = f"`{default}`" if default and not each.required else ""
                yield f"| `{each.name}` | {shown} | {each.parameter.help} |\n"


def commands_page():
    return COMMANDS.read_text(encoding="utf-8").partition(GENERATED)[0] + GENERATED + "".join(option_tables())
