"""Beyond the paper: the share of the attainable rate that each searcher's leaving earns."""

import numpy as np
import pandas as pd

from forage_lab.model import OptimalMapPolicy
from forage_lab.model.attainable import share_and_reach
from forage_lab.model.optimal_guided import TooLarge, one_target_curve
from forage_lab.model.search_curve_fits import CensoredFinds
from forage_lab.report import attainable
from forage_lab.report.blocks import CannotRun, Paragraph, Plot, Section, Skipped, Table
from forage_lab.report.maps.searches import Searches
from forage_lab.report.style import ONE_COLUMN, new_figure
from forage_lab.report.wording import listed

FEWEST_MAPS, FEWEST_FINDS = 5, 10
_NEEDS = f"at least {FEWEST_MAPS} maps and {FEWEST_FINDS} finds that settle a search curve"


def section(searches: Searches) -> Section:
    section = Section("attainable", attainable.TITLE)
    with section.attempt("The share of the attainable rate"):
        by_person = searches.trials.groupby("participant").indices
        try:
            rows = {person: _person(searches, own) for person, own in by_person.items()}
        except TooLarge as error:
            raise CannotRun(str(error)) from None
        people = pd.DataFrame(row for row in rows.values() if row)
        if people.empty:
            raise CannotRun(f"it needs, from one participant, {_NEEDS}")
        _describe(section, people, searches.cohort.conditions)
        if lacking := [person for person, row in rows.items() if not row]:
            section.add(Skipped(f"The measure for {listed(lacking)}", f"it needs {_NEEDS}"))
    return section


def _person(searches: Searches, rows: np.ndarray) -> dict[str, object] | None:
    trials, used = searches.trials.iloc[rows], searches.parameters
    if len(trials) < FEWEST_MAPS or trials["found"].sum() < FEWEST_FINDS:
        return None
    histories = [searches.histories[row] for row in rows]
    curve = CensoredFinds(histories, trials["targets"].astype(int).tolist(), used.omega).fit()
    if curve.at_limit:
        return None
    policy = OptimalMapPolicy.solve(
        [searches.priors[name].probabilities for name in trials["map"]],
        one_target_curve(curve.alpha, curve.beta, used.omega),
        used.travel,
    )
    losses = np.array([p.losses(h) for p, h in zip(policy.plans, histories, strict=True)]).T
    possible = policy.rate * (trials["steps"].to_numpy() + used.travel)
    share, reach = share_and_reach(losses.sum(axis=0), possible)
    early, late = losses.sum(axis=1) / possible.sum()
    return {
        "Participant": trials["participant"].iloc[0],
        "Condition": trials["condition"].iloc[0],
        "α": curve.alpha,
        "β": curve.beta,
        "Attainable (targets/click)": policy.rate,
        attainable.SHARE: share,
        attainable.LOW: share - reach,
        attainable.HIGH: min(share + reach, 1.0),
        attainable.EARLY: early,
        attainable.LATE: late,
    }


def _describe(section: Section, people: pd.DataFrame, conditions: tuple[str, ...]) -> None:
    figure, (panel,) = new_figure(width=ONE_COLUMN)
    attainable.draw_shares(panel, people, conditions)
    means = attainable.by_condition(people, conditions)
    note = "Intervals cover the sampling of maps, and not the uncertainty in α and β."
    section.add(
        Paragraph(
            "This model is Forage Lab's, not the paper's. Targets turn up independently along a "
            "search curve that is fitted to each participant's own finds, so a searcher with "
            "little guidance is not counted as a poor decider. The attainable rate is that of "
            "the optimal policy for that curve and these maps' priors, and each decision to stay "
            "or leave is priced by the targets that it can expect to lose. That price is fair "
            "only if the priors are, and if targets a click is what the searcher wanted: pay for "
            "each find on a limited set of maps rewards staying longer."
        ),
        attainable.finding(means),
        Plot("attainable-rate", attainable.TITLE, f"Each participant's share. {note}", figure),
        Table("means", "Means over participants", means, formats=attainable.FORMATS),
        attainable.participant_table(people, note),
    )
