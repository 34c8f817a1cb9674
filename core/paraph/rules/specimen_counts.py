"""How many specimens a writer needs and may have. Each `count` is of one kind: scans, or traces."""

FEWEST_SPECIMENS, WANTED_SPECIMENS, MOST_SPECIMENS = 3, 5, 30


def are_enough(count: int) -> bool:
    """Whether a writer may be enrolled with so many."""
    return count >= FEWEST_SPECIMENS


def are_full_set(count: int) -> bool:
    """Whether there is no need to ask for more. With fewer, verdicts are less sure."""
    return count >= WANTED_SPECIMENS


def are_too_many(count: int) -> bool:
    return count > MOST_SPECIMENS
