"""Failures that a user can act on. Each interface turns them into messages in one place."""


class RelatumError(Exception):
    """The message names the cause and, where there is one, the remedy."""


class Cancelled(Exception):
    """The user stopped the job."""
