"""Painting a plan and photographing it, one tile at a time, at four pixels a metre."""

from random import Random

import numpy as np
import skia
from PIL import Image

from forage_lab.map_search.towns import businesses, countryside, homes, stations, textures
from forage_lab.map_search.towns.lots import Kind
from forage_lab.map_search.towns.plan import Plan
from forage_lab.map_search.towns.scene import Layer, Scene, Site
from forage_lab.map_search.towns.streets import paint_roads
from forage_lab.map_search.towns.textures import CROWN_RADII, CROWNS_PER_RADIUS, PX_PER_METRE

TILE_PX = 800
_TREE_REACH_PX = 80  # From a trunk to the tip of its shadow.
_PAINTERS = {
    Kind.HOUSE: homes.house,
    Kind.FARM: homes.farm,
    Kind.FLATS: homes.flats,
    Kind.BLOCK: businesses.block,
    Kind.SHOP: businesses.shop,
    Kind.STORE: businesses.store,
    Kind.WORKS: businesses.works,
    Kind.SPORTS: businesses.sports,
    Kind.LOOK_ALIKE: stations.look_alike,
    Kind.STATION: stations.station,
}


def _paint(plan: Plan) -> Scene:
    scene = Scene(plan.order)
    everywhere = Site(scene, scene.rng)
    countryside.paint_land(everywhere, plan)
    paint_roads(everywhere, plan)
    reach = plan.order.metres / 2
    for lot in plan.parcels.lots:
        offset = lot.centre - complex(reach, reach)
        if max(abs(offset.real), abs(offset.imag)) < reach + max(lot.width, lot.depth):
            site = Site(scene, Random(lot.seed), lot.front, lot.axis, flip=lot.seed % 2 == 0)
            _PAINTERS[lot.kind](site, lot)
    countryside.plant_wild_trees(everywhere, plan)
    return scene


def _surface(pixels: np.ndarray) -> skia.Surface:
    return skia.Surface(pixels, skia.kRGBA_8888_ColorType, skia.kPremul_AlphaType)


def _gains(red: np.ndarray, green: np.ndarray, blue: np.ndarray) -> np.ndarray:
    """Factors up to 2 for each channel of an RGBA picture, in 128ths; alpha is kept."""
    gains = np.dstack([red, green, blue, np.ones_like(red)])
    return (gains * 128).clip(0, 255).astype(np.uint16)


def _scaled(pixels: np.ndarray, gains: np.ndarray) -> np.ndarray:
    product = pixels * gains
    product >>= 7
    return product.clip(0, 255, out=product).astype(np.uint8)


class Camera:
    def __init__(self, plan: Plan) -> None:
        scene = _paint(plan)
        self._size = plan.order.metres * PX_PER_METRE
        self._layers = scene.finish()
        self._soil = self._develop_soil(scene)
        self._sort_trees(scene)

        noise, rng = scene.noise, scene.rng
        tufts, tint, wear = (
            np.pad(textures.seamless(noise, TILE_PX, largest, slope), (0, 1), "wrap")
            for largest, slope in ((22, 0.95), (40, 1.2), (10, 0.45))
        )
        tufts = 1 + 0.07 * tufts
        self._tufts = _gains(tufts + 0.02 * tint, tufts, tufts + 0.012 * tint)
        # Haze lifts the shadows, most in blue; the gain leaves room for it in the highlights.
        haze = rng.uniform(9, 17)
        grain = (1 + 0.024 * wear[:-1, :-1]) * rng.uniform(0.93, 0.97)
        warmth = rng.uniform(-0.01, 0.025)
        self._grain = _gains(grain + warmth, grain, grain - warmth - 0.02)
        self._haze = np.full_like(self._grain, (haze * 0.9, haze, haze * 1.15, 0))

    def _develop_soil(self, scene: Scene) -> Image.Image:
        pixels = countryside.rough_ground(scene)
        surface = _surface(pixels)
        surface.getCanvas().drawPicture(self._layers.pop(Layer.SOIL))
        damp = 1 + 0.05 * textures.clouds(scene.noise, len(pixels), 130, 0.85)
        gains = (damp * 128).astype(np.uint16)[..., None]
        return Image.fromarray(_scaled(pixels, gains)).convert("RGB")

    def _sort_trees(self, scene: Scene) -> None:
        """Trees nearer the sun come later, so that their shadows fall on their neighbours."""
        crowns = textures.crowns(scene.noise, scene.landscape, scene.shadow)
        self._crowns = [crown for same_radius in crowns for crown in same_radius]
        places, radii, species = map(np.array, zip(*scene.trees, strict=True))
        sizes = np.abs(radii[:, None] - CROWN_RADII).argmin(axis=1)
        order = np.argsort(1.5 * radii - (places / scene.shadow).real, kind="stable")
        self._trunks = places[order] * PX_PER_METRE
        self._crown_of = (sizes * CROWNS_PER_RADIUS + (species * CROWNS_PER_RADIUS).astype(int))[
            order
        ]

    def whole_map(self) -> Image.Image:
        picture = Image.new("RGB", (self._size, self._size))
        for top in range(0, self._size, TILE_PX):
            for left in range(0, self._size, TILE_PX):
                picture.paste(self._tile(left, top, TILE_PX), (left, top))
        return picture

    def close_up(self, centre: complex, size: int) -> Image.Image:
        """A square of at most TILE_PX pixels, inside the map, around a point given in metres."""
        corner = centre * PX_PER_METRE - size * (0.5 + 0.5j)
        return self._tile(round(corner.real), round(corner.imag), size)

    def _tile(self, left: int, top: int, size: int) -> Image.Image:
        drawn = size + 1  # The lens blurs each pixel with its neighbours.
        metres = (np.array([left, top, left + drawn, top + drawn]) / PX_PER_METRE).tolist()
        box = tuple(min(edge, self._soil.width) for edge in metres)
        soil = self._soil.resize((drawn, drawn), Image.Resampling.BILINEAR, box).convert("RGBA")
        pixels = _scaled(np.asarray(soil), self._tufts[:drawn, :drawn])

        surface = _surface(pixels)
        canvas = surface.getCanvas()
        canvas.translate(-left, -top)
        with skia.AutoCanvasRestore(canvas):
            canvas.scale(PX_PER_METRE, PX_PER_METRE)
            for layer in self._layers.values():
                canvas.drawPicture(layer)
        offsets = self._trunks - complex(left + size / 2, top + size / 2)
        near = np.maximum(abs(offsets.real), abs(offsets.imag)) < size / 2 + _TREE_REACH_PX
        for trunk, number in zip(self._trunks[near].tolist(), self._crown_of[near], strict=True):
            crown = self._crowns[number]
            corner = trunk - crown.trunk
            canvas.drawImage(crown.picture, round(corner.real), round(corner.imag))

        rows = np.add(pixels[:-1], pixels[1:], dtype=np.uint16)
        blurred = (rows[:, :-1] + rows[:, 1:]) >> 2
        exposed = _scaled(blurred + self._haze[:size, :size], self._grain[:size, :size])
        return Image.frombytes("RGB", (size, size), exposed, "raw", "RGBX")
