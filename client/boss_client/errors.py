EXIT_FAILED = 1
EXIT_BAD_INPUT = 2


class BadInputError(Exception):
    """The user's files or arguments are wrong. The message says how."""


class PullError(Exception):
    """The study has no result to give, or a damaged one."""
