"""The writer's one exception."""


class WriterError(Exception):
    """A script, an argument or a tool is at fault; the message says which."""
