"""Building a map set from real imagery and a file of targets."""

from forage_lab.exchange.maps.importer import import_map_set
from forage_lab.exchange.maps.settings import ImportSettings

__all__ = ["ImportSettings", "import_map_set"]
