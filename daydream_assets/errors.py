class DaydreamError(Exception):
    """A fault that the user can act on. Its message is shown in place of a traceback."""


class DamagedRun(DaydreamError):
    """One run cannot be read. The others go on."""
