"""Writing a file whole or not at all. The code lies with the tablet app, which may import nothing from here."""

from paraph_capture.files import write_whole

__all__ = ["write_whole"]
