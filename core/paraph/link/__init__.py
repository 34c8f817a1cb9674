"""The desk's side of the link to signing tablets."""

from paraph.link.desk import Desk, Invitation, SignatureRequest, Tablet, link_folder
from paraph.link.errors import LinkError, RequestDeclinedError, RequestExpiredError
from paraph.link.inbox import Inbox, InboxItem

__all__ = [
    "Desk",
    "Inbox",
    "InboxItem",
    "Invitation",
    "LinkError",
    "RequestDeclinedError",
    "RequestExpiredError",
    "SignatureRequest",
    "Tablet",
    "link_folder",
]
