"""How models tell whoever shows them that something happened."""

from psygnal import Signal


class ViewModel:
    """Models change on the GUI thread only, because a signal calls its listeners on the thread that emits it.

    A signal holds a method weakly, so somebody else must keep the method's object.
    """

    changed = Signal()
