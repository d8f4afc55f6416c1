"""The settings that are read but not modelled, in a player's words, and grouped by what they leave open."""

EMPTY_FILTER = "a filter list with nothing on it"
QUALITY_MODULES = "modules that raise quality"
ADJUSTED_INSERTER = "an adjusted pickup or drop"

CIRCUIT_CONDITION = "a circuit condition"
LOGISTIC_CONDITION = "a logistic condition"
CIRCUIT_HAND_SIZE = "a hand size set by circuit"
SWITCHES = frozenset({CIRCUIT_CONDITION, LOGISTIC_CONDITION, CIRCUIT_HAND_SIZE})
"""They can only hold things back."""

CIRCUIT_FILTER = "a filter or priority set by circuit"
QUALITY_FILTER = "a filter on quality"
FOREIGN_FILTER = "a filter for a parameter or a mod's item"
FLUID_FILTER = "a fluid filter"
OPEN_FILTERS = frozenset({CIRCUIT_FILTER, QUALITY_FILTER, FOREIGN_FILTER, FLUID_FILTER})
"""Nothing tells what passes."""

CIRCUIT_RECIPE = "a recipe set by circuit"
PARAMETER_RECIPE = "a parameter for its recipe"
FOREIGN_RECIPE = "a recipe from a mod or another version"
OPEN_RECIPES = frozenset({CIRCUIT_RECIPE, PARAMETER_RECIPE, FOREIGN_RECIPE})
"""Nothing tells what it makes."""

FOREIGN_MODULE = "a mod's module or fuel"
FOREIGN_QUALITY = "a quality that this game lacks"
QUALITY_RECIPE = "a recipe that waits for items of a higher quality"
OPEN_RATES = frozenset({FOREIGN_MODULE, FOREIGN_QUALITY, QUALITY_RECIPE})
"""Nothing tells how much it makes."""
