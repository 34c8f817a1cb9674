"""How models tell whoever shows them that something happened."""

from collections.abc import Callable
from typing import Generic, ParamSpec

P = ParamSpec("P")


class Event(Generic[P]):
    def __init__(self) -> None:
        self._listeners: dict[object, Callable[P, object]] = {}

    def connect(self, listener: Callable[P, object]) -> Callable[[], object]:
        """Returns the call that disconnects the listener again."""
        key = object()
        self._listeners[key] = listener
        return lambda: self._listeners.pop(key, None)

    def emit(self, *args: P.args, **kwargs: P.kwargs) -> None:
        for key, listener in list(self._listeners.items()):
            if key in self._listeners:
                listener(*args, **kwargs)


class ViewModel:
    def __init__(self) -> None:
        self.changed: Event[[]] = Event()
