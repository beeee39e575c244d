class DaydreamError(Exception):
    """A failure that the user can act on: its message is shown without a traceback."""
