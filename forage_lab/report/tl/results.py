"""The T/L results, in the order in which they are read."""

from collections.abc import Iterator

from forage_lab.dataset import Cohort
from forage_lab.report.blocks import Context, Section
from forage_lab.report.tl import observers, performance, stopping


def sections(cohort: Cohort, context: Context) -> Iterator[Section]:
    # The prior is reported third but fitted first, because the figures show its predictions.
    homogeneity, prior = observers.prior_section(cohort)
    cohort = cohort.with_columns(homogeneity.columns)
    yield stopping.section(cohort, str(prior))
    yield observers.predictions_section(cohort, prior)
    yield homogeneity
    yield performance.section(cohort)
