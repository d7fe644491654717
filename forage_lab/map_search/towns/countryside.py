"""Open land: rough ground, fields, water, woods and hedgerows."""

import numpy as np

from forage_lab.map_search.towns import geometry
from forage_lab.map_search.towns.geometry import Nearness
from forage_lab.map_search.towns.layout import District, Use
from forage_lab.map_search.towns.palette import DARK, GRAVEL, mix, shade, vary
from forage_lab.map_search.towns.plan import Plan
from forage_lab.map_search.towns.scene import Layer, Scene, Site
from forage_lab.map_search.towns.textures import clouds

TREE_SPACING = 6.4


def rough_ground(scene: Scene) -> np.ndarray:
    """RGBA at a pixel a metre: grass that dries out in patches and wears through to soil."""
    land, size = scene.landscape, scene.order.metres
    levels = np.linspace(-3, 3, 256)
    stops = (shade(land.grass, 0.8), land.grass, land.dry_grass, land.soil)
    colours = [np.interp(levels, (-2.5, -0.6, 0.9, 2.4), part) for part in zip(*stops, strict=True)]
    table = np.column_stack([*colours, np.full(256, 255)]).astype(np.uint8)
    dryness = (clouds(scene.noise, size, 220, 0.8) * (255 / 6) + 128).clip(0, 255).astype(np.uint8)
    return table.take(dryness, axis=0)


def paint_land(site: Site, plan: Plan) -> None:
    land = site.landscape
    for district in plan.layout.districts:
        outline = district.outline.tolist()
        if district.use is Use.FIELD:
            _field(site, district)
        elif district.use is Use.PARK:
            site.fill(Layer.SOIL, outline, land.lawn, 0.6)
            _trails(site, district)
        elif district.use is Use.SCRUB:
            site.fill(Layer.SOIL, outline, vary(land.dry_grass, site.rng, 0.15), 0.3)
            _trails(site, district)
        elif district.use in (Use.DOWNTOWN, Use.INDUSTRY):
            site.fill(Layer.SOIL, outline, shade(GRAVEL, 0.85), 0.55)
    for water in plan.layout.waters:
        colour = vary(land.water, site.rng, 0.15)
        rings = (
            (Layer.SOIL, 14, shade(land.grass, 0.85), 0.15),
            (Layer.SOIL, 2, land.soil, 0.3),
            (Layer.PAVING, 0, mix(colour, land.soil, 0.22), 1),
            (Layer.PAVING, -1.5, mix(colour, land.soil, 0.1), 0.5),
            (Layer.PAVING, -4, colour, 0.4),
        )
        for layer, beyond, ring, alpha in rings:
            for point, radius in zip(water.points.tolist(), water.radii.tolist(), strict=True):
                site.disc(layer, point, max(radius + beyond, 0), ring, alpha)


def _trails(site: Site, district: District) -> None:
    rng, corners = site.rng, district.outline.tolist()
    for _ in range(rng.randint(0, 2)):
        trail = geometry.line(*rng.sample(corners, 2))
        trail += geometry.Bend(rng, 22, 260).shift(trail) * np.hanning(len(trail))
        site.stroke(Layer.SOIL, trail.tolist(), site.landscape.soil, rng.uniform(1.5, 3), 0.8)


def _field(site: Site, district: District) -> None:
    """A crop in drilled rows, with tractor tracks and a headland round the edge."""
    rng, outline = site.rng, district.outline.tolist()
    crop = vary(rng.choice(site.landscape.crops), rng, 0.1)
    site.fill(Layer.SOIL, outline, crop, rng.uniform(0.68, 0.86))
    along, spacing = district.axis, rng.uniform(2.2, 4.5)
    contrast, tramline = rng.uniform(0.03, 0.15), rng.randint(4, 7)
    low, high = geometry.extent(outline, along * 1j)
    for row in range(int((high - low) / spacing)):
        ends = geometry.cut(outline, along * 1j * (low + (row + 0.5) * spacing), along)[1][:2]
        if len(ends) < 2:
            continue
        site.stroke(Layer.SOIL, ends, DARK, spacing * 0.4, contrast * rng.uniform(0.5, 1.3))
        if row % tramline == 0:
            site.stroke(Layer.SOIL, ends, vary(crop, rng, 0.16), spacing * tramline * 0.5, 0.22)
            site.stroke(Layer.SOIL, ends, site.landscape.soil, 0.8, 0.3)
    site.stroke(Layer.SOIL, outline, vary(crop, rng), 16, 0.45, closed=True)
    edge = rng.choice((site.landscape.grass, site.landscape.grass, site.landscape.soil))
    site.stroke(Layer.SOIL, outline, edge, rng.uniform(2.5, 6), 0.8, closed=True)


def plant_wild_trees(site: Site, plan: Plan) -> None:
    """Trees and bushes on the land that nothing else has taken, in clumps and along edges."""
    scene, districts = site.scene, plan.layout.districts
    noise, cover = scene.noise, site.landscape.tree_cover
    side = int(plan.order.metres / TREE_SPACING) + 1
    grid = (np.arange(side) + 1j * np.arange(side)[:, None]).ravel()
    places = (grid + noise.random(side**2) + 1j * noise.random(side**2)) * TREE_SPACING
    clumps, age, species = (clouds(noise, side, size, 0.72).ravel() for size in (24, 30, 40))

    wooded = {Use.FIELD: -9, Use.WOOD: 1.7, Use.SCRUB: -0.9, Use.PARK: -0.5, Use.INDUSTRY: -0.8}
    bias = np.array([wooded.get(district.use, 0.3) for district in districts]) + 1.8 * (cover - 0.9)
    # Looking a little way off for the district frays the edges of woods.
    frayed = places + noise.normal(0, 4, side**2) + 4 * (age + 1j * clumps)
    growth = clumps + bias[plan.parcels.district.at_each(frayed)]
    for water in plan.layout.waters:
        bank = Nearness([water.points])(places, 70) < water.radii.mean() + 20 + 10 * age
        growth[bank] = np.maximum(growth[bank], clumps[bank] + 0.7)
    hedged = [d for d in districts if d.use is Use.FIELD and site.rng.random() < cover * 0.7]
    hedges = [geometry.line(*side) for d in hedged for side in geometry.edges(d.outline.tolist())]
    in_hedge = Nearness(hedges)(places, 6) < 4.5
    growth[in_hedge] = np.maximum(growth[in_hedge], clumps[in_hedge] + 0.4)

    chance = noise.random(side**2)
    is_tree = chance < 0.93 / (1 + np.exp(-3.5 * growth.clip(-9, 9)))
    is_bush = ~is_tree & (growth > -5) & (chance > 0.8 - 0.1 * growth.clip(-2, 2))
    grown = (4.4 + 0.55 * age + noise.normal(0, 1.1, side**2)) * (0.45 + 0.6 * cover)
    radii = np.where(is_tree, grown.clip(1.5, 7), noise.uniform(0.5, 1.9, side**2))
    kinds = (0.5 + 0.22 * species + noise.normal(0, 0.22, side**2)).clip(0, 0.999)
    keep = (is_tree | is_bush) & (plan.parcels.taken.at_each(places) == 0)
    scene.trees += zip(*(part[keep].tolist() for part in (places, radii, kinds)), strict=True)
