"""The kinds of obstacle that generated levels are made of. Each starts and ends on the street."""

from collections.abc import Callable

from ._site import HIGHEST, LOWEST, Site


def gap(site: Site) -> None:
    site.pit(site.scaled(2, 5))
    site.shift(site.between(-1, 0))


def hurdle(site: Site) -> None:
    site.street(site.between(1, 3), "#" * site.scaled(1, 3))


def stairs(site: Site) -> None:
    direction = 1 if 2 * site.height <= LOWEST + HIGHEST else -1
    for _ in range(site.between(2, 3)):
        site.shift(direction * site.scaled(1, 2))
        site.street(site.scaled(4, 2))


def spikes(site: Site) -> None:
    site.street(site.scaled(2, 3), "^")


def patrol(site: Site) -> None:
    for _ in range(site.scaled(1, 2)):
        site.street(3)
        site.street(1, "E")
        site.street(3)


def pillars(site: Site) -> None:
    """Roofs of different heights, with pits between."""
    for _ in range(site.between(2, 3)):
        site.pit(site.scaled(2, 4))
        site.shift(site.between(-1, 1))
        site.street(site.scaled(4, 1))


def bridge(site: Site) -> None:
    """One-way platforms over a long pit."""
    for _ in range(site.between(2, 3)):
        site.pit(site.scaled(2, 4))
        site.pit(site.scaled(4, 1), "." * site.between(0, 1) + "=")
    site.pit(site.scaled(2, 4))


def tunnel(site: Site) -> None:
    """A low way with spikes on its roof and a hole to hop."""
    site.street(site.between(3, 5), "...#^")
    site.pit(site.scaled(1, 3), "....#^")
    site.street(site.between(3, 5), "...#^")


def catwalk(site: Site) -> None:
    """A bed of spikes too long for one jump, with a platform above it."""
    site.street(site.scaled(1, 2), "^")
    site.street(site.scaled(5, 3), "^=")
    site.street(site.scaled(1, 3), "^")


def tower(site: Site) -> None:
    """A wall too high for one jump, with a platform before it."""
    site.street(site.scaled(5, 3), ".=")
    site.street(site.between(2, 4), "#" * site.scaled(4, 5))
    site.street(3)


def ambush(site: Site) -> None:
    """Spikes that lie behind a wall."""
    site.street(site.between(2, 3), "#" * site.between(1, 2))
    site.street(site.scaled(2, 4), "^")


def rafters(site: Site) -> None:
    """A gap under hanging spikes, which a full jump hits."""
    site.street(2, "...^#")
    site.pit(site.between(1, 2), "....^#")
    site.street(2, "...^#")


def fork(site: Site) -> None:
    """A street that runs into a dead end, under the way on."""
    site.street(3, ".=")
    site.street(site.scaled(3, 9), "..#")
    site.street(2, "###")


# Each with the least difficulty at which it appears.
PIECES: dict[Callable[[Site], None], int] = {
    gap: 1,
    hurdle: 1,
    stairs: 1,
    spikes: 1,
    patrol: 1,
    tunnel: 1,
    pillars: 2,
    bridge: 2,
    tower: 2,
    catwalk: 2,
    ambush: 2,
    rafters: 3,
    fork: 4,
}
