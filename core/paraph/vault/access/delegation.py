"""Having workers do a signed-in operator's slow work. Each opens the vault itself, and keeps no key between jobs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import TYPE_CHECKING, TypeVar

from paraph.parallel import Workers
from paraph.vault.access.open_vault import OpenVault
from paraph.vault.access.session import LOCKED, Session
from paraph.vault.access.settings import Settings
from paraph.vault.errors import LockedError
from paraph.vault.storage.keys import Identity

if TYPE_CHECKING:
    from paraph.verdicts.verifier import Verifier

T = TypeVar("T")
R = TypeVar("R")

Job = Callable[[Session, "Verifier", T], R]


@dataclass(frozen=True)
class _Briefing:
    location: str = field(repr=False)  # which may hold a password
    identity: Identity = field(repr=False)
    engine: str
    device: str | None


def for_workers(job: Job[T, R], session: Session, settings: Settings, workers: Workers) -> Callable[[T], R]:
    """The job as these workers can do it. If there are none, it runs in this session."""
    if not workers.count:
        return partial(job, session, settings.verifier())
    return partial(_as_briefed, _brief(session, settings), job)


def delegated(
    job: Job[Sequence[T], Sequence[R]], session: Session, settings: Settings
) -> Callable[[Sequence[T]], Sequence[R]]:
    """The job, done by the open vault's own workers if it has any, together with other threads' items."""
    vault = session.vault
    if not vault.workers.count:
        return for_workers(job, session, settings, vault.workers)
    briefing = _brief(session, settings)
    return lambda items: [vault.pooling.do((briefing, job), partial(_as_briefed, briefing, job), one) for one in items]


def _brief(session: Session, settings: Settings) -> _Briefing:
    if (identity := session.identity) is None:
        raise LockedError(LOCKED)
    return _Briefing(session.database.location, identity, settings.engine, settings.device)


def _as_briefed(briefing: _Briefing, job: Job[T, R], given: T) -> R:
    vault = _opened(briefing.location, briefing.device, briefing.identity.anchor)
    session = Session(vault)
    session.admit(briefing.identity)
    return job(session, vault.verifier(briefing.engine), given)


@lru_cache(2)
def _opened(location: str, device: str | None, anchor: bytes) -> OpenVault:
    return OpenVault(location, device=device)
