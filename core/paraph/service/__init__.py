"""The HTTP service, through which the bank's other systems enrol, verify, clear and fetch outcomes."""

from paraph.service.app import create_app
from paraph.service.capacity import Capacity
from paraph.service.server import Server

__all__ = ["Capacity", "Server", "create_app"]
