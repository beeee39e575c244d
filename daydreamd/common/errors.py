class DaydreamError(Exception):
    """A failure that the user can act on: its message is shown without a traceback."""


class MissingExtra(DaydreamError):
    def __init__(self, what: str, extra: str) -> None:
        commands = f"`uv sync --extra {extra}` in a checkout, or `pip install 'daydream-assets[{extra}]'`"
        super().__init__(f"{what} needs an extra. Install it with {commands}.")
