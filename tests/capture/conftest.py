from .driver import tablet_app, x_display

__all__ = ["tablet_app", "x_display"]
