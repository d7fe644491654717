"""The settings of a display: its field, its classes of item, and how many targets it holds."""

from functools import cache
from typing import Annotated, ClassVar, Literal, Self

from pydantic import AfterValidator, Field, NonNegativeFloat, PositiveFloat, model_validator

from forage_lab.core.protocol import Settings
from forage_lab.core.protocol.layout import Alternatives, FormLayout, When
from forage_lab.model import geometric_prior
from forage_lab.model.probability import Floats, as_prior
from forage_lab.model.target_counts import solve_geometric_rate

MAX_ITEMS = 200
# Squares dropped at random jam at 56% of the area; placing them is quick well short of that.
MAX_CROWDING = 0.4


@cache  # Every trial asks for it.
def _geometric(present: float, cap: int, mean: float) -> Floats:
    return geometric_prior(present, solve_geometric_rate(present, cap, mean), cap)


def _ascending(pair: list[float]) -> list[float]:
    if pair[0] > pair[1]:
        raise ValueError("the lower value comes first")
    return pair


Pair = Field(min_length=2, max_length=2)
GreyRange = Annotated[list[Annotated[float, Field(ge=0, le=1)]], Pair, AfterValidator(_ascending)]
ItemCount = Annotated[int, Field(ge=2, le=MAX_ITEMS)]


class TargetCounts(Settings):
    """The distribution from which each display's number of targets is drawn."""

    present: float | None = Field(
        default=None,
        gt=0,
        le=1,
        title="Prevalence (proportion)",
        description="The proportion of displays that have targets.",
    )
    max_targets: int | None = Field(
        default=None,
        ge=1,
        le=MAX_ITEMS,
        title="Maximum targets",
        description="No display has more targets than this.",
    )
    mean_targets: PositiveFloat | None = Field(
        default=None,
        title="Mean number of targets",
        description="The average over all displays, including those with no target.",
    )
    target_counts: list[NonNegativeFloat] | None = Field(
        default=None,
        title="Probabilities",
        description="The probabilities of 0, 1, 2, … targets, such as 0.5, 0.3, 0.2. They must "
        "add up to 1.",
    )

    FORM: ClassVar[FormLayout] = FormLayout(
        alternatives={
            "Distribution": Alternatives(
                "How the number of targets varies from display to display.",
                {
                    "Geometric, as in Cain et al.": {
                        "present": 0.5,
                        "max_targets": 8,
                        "mean_targets": 1.0,
                    },
                    "Listed probabilities": {"target_counts": [0.5, 0.3, 0.2]},
                },
            )
        },
        distribution=lambda counts: counts.prior(),
    )

    @model_validator(mode="after")
    def _has_a_distribution(self) -> Self:
        self.prior()
        return self

    def prior(self) -> Floats:
        """p(T), the distribution of the number of targets in a display."""
        present, cap, mean = self.present, self.max_targets, self.mean_targets
        if self.target_counts is None and present and cap and mean:
            return _geometric(present, cap, mean).copy()
        if self.target_counts is None or present or cap or mean:
            raise ValueError("give present, max_targets and mean_targets, or only target_counts")
        if abs(sum(self.target_counts) - 1) > 0.011 or not any(self.target_counts[1:]):
            raise ValueError("target_counts must add up to 1, and allow at least one target")
        return as_prior(self.target_counts)


class ItemClass(Settings):
    role: Literal["target", "distractor"] = Field(
        title="Role", description="Targets are to be found, and distractors ignored."
    )
    shape: Literal["T", "pseudo-L", "disc", "square", "picture"] = Field(
        title="Drawn as", description="A shape, or your own pictures."
    )
    folder: str = Field(
        default="",
        title="Subfolder",
        description="The name of this class's folder within the folder of pictures.",
    )
    black: GreyRange | None = Field(
        default=None,
        title="Range of greys",
        description="The lightest and the darkest, from 0 (white) to 1 (black).",
    )
    colour: str = Field(
        default="",
        pattern=r"^(#[0-9A-Fa-f]{6})?$",
        title="Colour code",
        description="Red, green and blue in hexadecimal, such as #D55E00.",
    )
    points: int | None = Field(
        default=None,
        title="Points when marked",
        description="If not set, a target earns the usual points and a distractor costs the usual "
        "penalty.",
    )
    vanishes: bool = Field(
        default=False,
        title="Vanishes when clicked",
        description="The item is removed, as if it had been collected.",
    )
    count: int | None = Field(
        default=None,
        ge=0,
        le=MAX_ITEMS,
        title="Items per display",
        description="Every display holds exactly this many.",
    )
    share: int = Field(
        default=1,
        ge=1,
        le=1000,
        title="Weight",
        description="Relative to other classes with this role: weight 2 is twice as frequent as "
        "weight 1.",
    )

    FORM: ClassVar[FormLayout] = FormLayout(
        alternatives={
            "Grey or colour": Alternatives(
                "With greys, each item gets a random grey from the range.",
                {
                    "The display's greys": {},
                    "Its own greys": {"black": [0.27, 0.65]},
                    "A colour": {"colour": "#D55E00"},
                },
            ),
            "How many": Alternatives(
                "A share of each display's targets or distractors, or the same number in every "
                "display.",
                {"A share": {"share": 1}, "A fixed number": {"count": 1}},
            ),
        },
        applies={
            "folder": When("shape", "picture"),
            **dict.fromkeys(("black", "colour"), When("shape", "T", "pseudo-L", "disc", "square")),
        },
        words={"shape": {"picture": "Pictures from a folder"}},
    )

    @model_validator(mode="after")
    def _has_one_appearance(self) -> Self:
        if (self.shape == "picture") != bool(self.folder):
            raise ValueError('folder and shape = "picture" go together; give both or neither')
        if self.black and self.colour:
            raise ValueError("black and colour contradict each other; remove one")
        if self.folder and (self.black or self.colour):
            raise ValueError("pictures keep their own colours; remove black and colour")
        return self

    @property
    def is_target(self) -> bool:
        return self.role == "target"

    @property
    def is_grey(self) -> bool:
        return not (self.colour or self.folder)


T_AMONG_LS = {
    "target": ItemClass(role="target", shape="T"),
    "distractor": ItemClass(role="distractor", shape="pseudo-L"),
}


class DisplaySettings(Settings):
    n_items: ItemCount = Field(
        title="Number of items", description="The number in each display, including targets."
    )
    item_deg: PositiveFloat = Field(
        title="Item size (°)", description="The width and height of one item."
    )
    item_black: GreyRange = Field(
        title="Greys of the items", description="The lightest and the darkest, such as 0.27, 0.65."
    )
    cloud_black: GreyRange = Field(
        title="Greys of the background",
        description="The lightest and the darkest cloud. Equal values give a plain background.",
    )
    fixation_deg: PositiveFloat = Field(
        title="Fixation cross (°)", description="The width and height of the cross."
    )
    mark_deg: PositiveFloat = Field(
        title="Click mark (°)", description="The diameter of the dot that a click leaves."
    )
    field_deg: Annotated[list[Annotated[float, Field(gt=0, le=180)]], Pair] = Field(
        title="Field size (°)", description="The width and height of the area that holds the items."
    )
    bar_deg: PositiveFloat = Field(
        title="Bar thickness (°)", description="The thickness of both bars of a T or a pseudo-L."
    )
    gap_deg: NonNegativeFloat = Field(
        title="Gap between bars (°)", description="The gap between the stem and the crossbar."
    )
    distractor_offset_deg: Annotated[list[PositiveFloat], Pair, AfterValidator(_ascending)] = Field(
        title="Stem offset (°)",
        description="The smallest and largest distance of a pseudo-L's stem from the centre. "
        "Smaller is harder.",
    )
    spacing_deg: float = Field(
        ge=0.1,
        title="Item spacing (°)",
        description="The smallest gap between items. A click up to half this far from an item "
        "counts as on it.",
    )
    cloud_slope: float = Field(
        ge=0,
        le=4,
        title="Cloud smoothness",
        description="Larger values give smoother clouds. It is the exponent of their 1/f "
        "amplitude spectrum.",
    )
    surround_black: float = Field(
        default=0,
        ge=0,
        le=1,
        title="Grey of the surround",
        description="Shown around the field and between displays, from 0 (white) to 1 (black).",
    )
    least_contrast: float = Field(
        default=0,
        ge=0,
        lt=1,
        title="Minimum contrast",
        description="The lowest Weber contrast allowed between a grey item and the clouds behind "
        "it.",
    )
    grey_scale: Literal["pixel", "luminance"] = Field(
        default="pixel",
        title="Greys are fractions of",
        description="To use luminance, enter the screen's gamma under Rig. Colours and pictures "
        "are not corrected.",
    )

    FORM: ClassVar[FormLayout] = FormLayout(
        words={"grey_scale": {"pixel": "The pixel value", "luminance": "Luminance"}}
    )

    def check_bars(self) -> None:
        if 2 * self.bar_deg + self.gap_deg > self.item_deg:
            raise ValueError("display.item_deg must be at least 2 × bar_deg + gap_deg")
        if self.distractor_offset_deg[1] > (self.item_deg - self.bar_deg) / 2 + 1e-9:
            raise ValueError(
                "display.distractor_offset_deg must be at most (item_deg − bar_deg) / 2"
            )

    @property
    def capacity(self) -> int:
        """The most items that the field can hold."""
        pitch = self.item_deg + self.spacing_deg
        width, height = (max(side - pitch, 0) for side in self.field_deg)
        return int(MAX_CROWDING * width * height / pitch**2)

    def greys(self, kind: ItemClass, background: float) -> list[tuple[float, float]]:
        """The ranges of a class's greys that have the least contrast with this background."""
        low, high = kind.black or self.item_black
        if not self.least_contrast:
            return [(low, high)]
        step = (1 - background) * self.least_contrast
        lighter, darker = (low, min(high, background - step)), (max(low, background + step), high)
        return [(start, end) for start, end in (lighter, darker) if start <= end]


def weber_contrast(black: float | None, background: float) -> float | None:
    """Positive for an item that is darker than its background. On pure black there is none."""
    if black is None or background >= 1:
        return None
    return round((black - background) / (1 - background), 4)
