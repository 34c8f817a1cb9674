"""What can go wrong between the desk and a tablet."""

from paraph.errors import ParaphError
from paraph_common.protocol import Refusal


class LinkError(ParaphError):
    """The desk cannot do what the clerk asked of the link."""


class RequestExpiredError(LinkError):
    """No signature arrived in time."""


class RequestDeclinedError(LinkError):
    """The customer chose not to sign."""


class RefusedError(Exception):
    """The desk turns down what a tablet sent. It becomes the reply, and never reaches the clerk."""

    def __init__(self, reason: Refusal) -> None:
        super().__init__(reason)
        self.reason = reason
