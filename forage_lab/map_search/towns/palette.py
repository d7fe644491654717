"""Colours as a camera in the air records them, before haze."""

from dataclasses import dataclass
from random import Random

Colour = tuple[float, float, float]

WHITE: Colour = (238, 237, 230)
YELLOW: Colour = (226, 190, 72)
DARK: Colour = (34, 36, 40)
SHADOW: Colour = (8, 16, 30)
CONCRETE: Colour = (190, 185, 172)
GRAVEL: Colour = (172, 161, 142)

# A colour that is listed twice is twice as common.
# fmt: off
ASPHALTS: list[Colour] = [
    (78, 79, 83), (98, 98, 100), (114, 113, 112), (126, 124, 120), (138, 135, 129), (152, 148, 139),
]
FLAT_ROOFS: list[Colour] = [
    (232, 232, 228), (222, 222, 218), (208, 207, 202), (196, 193, 184), (182, 182, 181),
    (176, 168, 154), (150, 149, 146), (124, 123, 122), (92, 92, 95), (68, 69, 73), (214, 208, 194),
]
METAL_ROOFS: list[Colour] = [
    (214, 217, 218), (196, 200, 203), (180, 185, 189), (160, 165, 168), (222, 219, 208),
    (204, 206, 204), (130, 154, 174), (146, 112, 94), (116, 140, 128), (150, 84, 72),
]
SHINGLES: list[Colour] = [
    (78, 78, 82), (94, 93, 95), (110, 108, 107), (128, 126, 123), (150, 148, 144), (176, 174, 169),
    (112, 100, 90), (134, 119, 104), (152, 138, 121), (100, 106, 112), (134, 96, 82), (88, 85, 82),
]
TILES: list[Colour] = [
    (176, 124, 98), (162, 116, 96), (188, 160, 134), (170, 150, 132), (200, 190, 174),
    (146, 134, 124), (128, 120, 114), (214, 210, 200),
]
BRANDS: list[Colour] = [
    (186, 58, 50), (186, 58, 50), (54, 92, 164), (56, 132, 88), (220, 180, 62), (214, 120, 52),
]
CAR_PAINTS: list[Colour] = [
    (240, 240, 238), (232, 232, 228), (244, 243, 240), (190, 193, 196), (168, 170, 174),
    (120, 123, 128), (84, 87, 92), (40, 42, 46), (32, 33, 38), (48, 52, 60), (154, 48, 46),
    (104, 42, 46), (54, 78, 128), (108, 132, 158), (184, 172, 148), (56, 76, 68),
]
# fmt: on


@dataclass(frozen=True)
class Landscape:
    grass: Colour
    dry_grass: Colour
    soil: Colour
    lawn: Colour
    water: Colour
    crops: list[Colour]
    foliage: list[Colour]
    house_roofs: list[Colour]
    tree_cover: float
    conifers: float


# fmt: off
LANDSCAPES = {
    "temperate": Landscape(
        (86, 106, 62), (132, 132, 88), (156, 140, 112), (92, 114, 66), (52, 72, 70),
        [(84, 112, 62), (108, 128, 74), (166, 154, 110), (138, 118, 94), (72, 98, 60)],
        [(62, 88, 46), (74, 98, 50), (54, 80, 48), (86, 106, 54), (66, 86, 54)],
        SHINGLES, tree_cover=0.8, conifers=0.08,
    ),
    "forest": Landscape(
        (78, 98, 62), (122, 124, 86), (146, 130, 106), (92, 112, 70), (38, 56, 62),
        [(96, 118, 70), (118, 130, 82), (146, 142, 100), (84, 108, 66)],
        [(50, 76, 48), (60, 84, 48), (46, 70, 50), (78, 98, 52), (56, 78, 52)],
        SHINGLES, tree_cover=1.0, conifers=0.5,
    ),
    "prairie": Landscape(
        (112, 120, 76), (156, 146, 104), (164, 146, 118), (104, 120, 74), (82, 94, 80),
        [(186, 168, 122), (168, 150, 112), (88, 112, 66), (126, 108, 88), (124, 132, 80)],
        [(68, 90, 50), (80, 98, 54), (60, 82, 50), (92, 104, 60)],
        SHINGLES, tree_cover=0.55, conifers=0.05,
    ),
    "arid": Landscape(
        (146, 134, 106), (170, 152, 122), (194, 174, 146), (104, 118, 76), (62, 92, 88),
        [(92, 116, 72), (178, 158, 126), (160, 138, 110), (136, 138, 92)],
        [(74, 90, 58), (88, 98, 66), (62, 82, 54), (102, 106, 78)],
        TILES, tree_cover=0.36, conifers=0.0,
    ),
}
# fmt: on


def shade(colour: Colour, gain: float) -> Colour:
    return colour[0] * gain, colour[1] * gain, colour[2] * gain


def mix(first: Colour, second: Colour, share: float) -> Colour:
    red, green, blue = (a + (b - a) * share for a, b in zip(first, second, strict=True))
    return red, green, blue


def vary(colour: Colour, rng: Random, spread: float = 0.07) -> Colour:
    """A little lighter or darker, and a little warmer or cooler."""
    gain, warmth = 1 + rng.uniform(-spread, spread), 1 + rng.uniform(-spread, spread) / 3
    return colour[0] * gain * warmth, colour[1] * gain, colour[2] * gain / warmth
