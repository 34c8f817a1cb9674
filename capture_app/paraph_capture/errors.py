"""What the tablet app can refuse."""


class CaptureError(Exception):
    """The message is a sentence or two, fit to show on the tablet as it is."""
