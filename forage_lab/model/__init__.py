"""The two papers' Bayesian observers. NumPy and SciPy only."""

from forage_lab.model.guided_search import GuidedSearchObserver, prior_from_guesses
from forage_lab.model.item_search import ItemSearchObserver
from forage_lab.model.optimal import OptimalPolicy
from forage_lab.model.optimal_guided import OptimalMapPolicy
from forage_lab.model.target_counts import geometric_prior, homogeneity_priors

__all__ = [
    "GuidedSearchObserver",
    "ItemSearchObserver",
    "OptimalMapPolicy",
    "OptimalPolicy",
    "geometric_prior",
    "homogeneity_priors",
    "prior_from_guesses",
]
