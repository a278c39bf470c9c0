"""The kinds of obstacle that generated levels are made of. Each starts and ends on the street."""

from collections.abc import Callable

from ._builder import HIGHEST, LOWEST, LevelBuilder


def gap(builder: LevelBuilder) -> None:
    builder.pit(builder.scaled(2, 5))
    builder.shift(builder.between(-1, 0))


def hurdle(builder: LevelBuilder) -> None:
    builder.street(builder.between(1, 3), "#" * builder.scaled(1, 3))


def stairs(builder: LevelBuilder) -> None:
    direction = 1 if 2 * builder.height <= LOWEST + HIGHEST else -1
    for _ in range(builder.between(2, 3)):
        builder.shift(direction * builder.scaled(1, 2))
        builder.street(builder.scaled(4, 2))


def spikes(builder: LevelBuilder) -> None:
    builder.street(builder.scaled(2, 3), "^")


def patrol(builder: LevelBuilder) -> None:
    for _ in range(builder.scaled(1, 2)):
        builder.street(3)
        builder.street(1, "E")
        builder.street(3)


def pillars(builder: LevelBuilder) -> None:
    """Roofs of different heights, with pits between."""
    for _ in range(builder.between(2, 3)):
        builder.pit(builder.scaled(2, 4))
        builder.shift(builder.between(-1, 1))
        builder.street(builder.scaled(4, 1))


def bridge(builder: LevelBuilder) -> None:
    """One-way platforms over a long pit."""
    for _ in range(builder.between(2, 3)):
        builder.pit(builder.scaled(2, 4))
        builder.pit(builder.scaled(4, 1), "." * builder.between(0, 1) + "=")
    builder.pit(builder.scaled(2, 4))


def tunnel(builder: LevelBuilder) -> None:
    """A low way with spikes on its roof and a hole to hop."""
    builder.street(builder.between(3, 5), "...#^")
    builder.pit(builder.scaled(1, 3), "....#^")
    builder.street(builder.between(3, 5), "...#^")


def catwalk(builder: LevelBuilder) -> None:
    """A bed of spikes too long for one jump, with a platform above it."""
    builder.street(builder.scaled(1, 2), "^")
    builder.street(builder.scaled(5, 3), "^=")
    builder.street(builder.scaled(1, 3), "^")


def tower(builder: LevelBuilder) -> None:
    """A wall too high for one jump, with a platform before it."""
    builder.street(builder.scaled(5, 3), ".=")
    builder.street(builder.between(2, 4), "#" * builder.scaled(4, 5))
    builder.street(3)


def ambush(builder: LevelBuilder) -> None:
    """Spikes that lie behind a wall."""
    builder.street(builder.between(2, 3), "#" * builder.between(1, 2))
    builder.street(builder.scaled(2, 4), "^")


def rafters(builder: LevelBuilder) -> None:
    """A gap under hanging spikes, which a full jump hits."""
    builder.street(2, "...^#")
    builder.pit(builder.between(1, 2), "....^#")
    builder.street(2, "...^#")


def fork(builder: LevelBuilder) -> None:
    """A street that runs into a dead end, under the way on."""
    builder.street(3, ".=")
    builder.street(builder.scaled(3, 9), "..#")
    builder.street(2, "###")


# Each with the least difficulty at which it appears.
PIECES: dict[Callable[[LevelBuilder], None], int] = {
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
