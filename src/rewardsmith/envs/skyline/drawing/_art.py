"""The runner, the enemies and the level's furniture. Bodies are as large as the rules take them."""

from ._sprites import Sprite


def _facing(art: str) -> dict[bool, Sprite]:
    """Return a sprite that is drawn facing right, by whether it faces left."""
    sprite = Sprite.from_text(art)
    return {False: sprite, True: sprite.mirrored()}


_HEAD = """
    ....kkkkk...
    ...kccccck..
    ...kccccccck
    ...kcsskskk.
    .g.kkssssk..
    ..gggggggk..
"""
STANDING = _facing(
    _HEAD
    + """
    ...kccccck..
    ..kcccccck..
    ..kscccccsk.
    ...kccccck..
    ...kwwkwwk..
    ...kwwkwwk..
    ...kwwkwwk..
    ...kgggggg..
"""
)
_STRIDE = _facing(
    _HEAD
    + """
    ..kccccccksk
    .kcccccccck.
    .kskcccckk..
    ..kkccccwk..
    ..kwwwkwwwk.
    .gwwwk.kwwk.
    .gkkk..kwwk.
    .......kggg.
"""
)
_PASSING = _facing(
    _HEAD
    + """
    ...kccccck..
    ...kccccck..
    ...kccssck..
    ...kccccck..
    ...kwwwwwk..
    ..gwwwwwk...
    ..gkkwwk....
    ....kggg....
"""
)
RUNNING = _STRIDE, _PASSING
LEAPING = _facing(
    _HEAD
    + """
    skcccccccccs
    .kcccccckkk.
    ..kkccccwwk.
    ...kcccwwwk.
    ..kwwwkkwwk.
    .kwwwk.kggg.
    .gwkk.......
    .gg.........
"""
)

_SHELL = """
    ...kkkkkk...
    ..kddddddk..
    .kddddddddk.
    kdddkkddkkdk
    kdddwwkkwwdk
    kdddwkddwkdk
    kddddddddddk
    kddkwkwkwkdk
    .kddddddddk.
"""
ENEMY = (
    _facing(_SHELL + ".krrkkkkrrk. krrk....krrk"),
    _facing(_SHELL + "..krrkkrrk.. ..krrkkrrk.."),
)

SPIKES = Sprite.from_text(
    """
    ...ww......ww...
    ...ww......ww...
    ..kwwk....kwwk..
    ..wwwd....wwwd..
    .kwwddk..kwwddk.
    .dwdddd..dwdddd.
    kddddddkkddddddk
    dddddddddddddddd
    kkkkkkkkkkkkkkkk
"""
)
PLATFORM = Sprite.from_text(
    """
    rrrrrrrrrrrrrrrr
    rrrrrrrrrrrrrrrr
    kek..kekkek..kek
    .kekkek..kekkek.
    ..keek....keek..
    eeeeeeeeeeeeeeee
"""
)

_PENNANT = """
    .........ww.........
    .........rrxx.......
    .........rrxxxxx....
    .........rrxxxxxxx..
    .........rrxxxxxxxxx
    .........rrxxxxxxx..
    .........rrxxxxx....
    .........rrxx.......
"""
_POLE = ".........rr......... "
_FOOT = ".......rrrrrr......."
CHECKPOINT = {  # by whether it has been reached
    reached: Sprite.from_text(_PENNANT.replace("x", ink) + 15 * _POLE + _FOOT)
    for reached, ink in ((False, "r"), (True, "g"))
}
_CHEQUERS = 3 * "............rrwwwkkkwwwkkk ", 3 * "............rrkkkwwwkkkwww "
GOAL = Sprite.from_text(
    "............gg............ "
    + 2 * "".join(_CHEQUERS)
    + 17 * "............rr............ "
    + "..........rrrrrr.........."
)

_HEART = """
    .kkk.kkk.
    kxxxkxxxk
    kxxxxxxxk
    kxxxxxxxk
    .kxxxxxk.
    ..kxxxk..
    ...kxk...
    ....k....
"""
LIFE = {  # by whether it is left
    left: Sprite.from_text(_HEART.replace("x", ink)) for left, ink in ((False, "e"), (True, "c"))
}
CROSS = Sprite.from_text(
    """
    kkk...kkk
    kggk.kggk
    kgggkgggk
    .kgggggk.
    ..kgggk..
    .kgggggk.
    kgggkgggk
    kggk.kggk
    kkk...kkk
"""
)
