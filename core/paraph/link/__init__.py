"""The desk's side of the link to signing tablets."""

from paraph.link.desk import Desk, Invitation, SignatureRequest, Tablet, link_folder
from paraph.link.errors import LinkError, RequestDeclinedError, RequestExpiredError
from paraph.link.inbox import Store, StoredItem

__all__ = [
    "Desk",
    "Invitation",
    "LinkError",
    "RequestDeclinedError",
    "RequestExpiredError",
    "SignatureRequest",
    "Store",
    "StoredItem",
    "Tablet",
    "link_folder",
]
