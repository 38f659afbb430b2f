"""The one error that users are meant to read."""


class SwarmError(Exception):
    """A failure whose message names the cause and the remedy. Commands print it without a traceback."""


STORAGE_REMEDY = "Check the path, the disk's free space and its permissions; what was stored before is intact."
