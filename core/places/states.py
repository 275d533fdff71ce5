"""The US states and the District of Columbia, from GeoNames (CC BY 4.0)."""

from functools import cache

from .tables import open_table


@cache
def state_names() -> dict[str, str]:
    """Each state's name, by its two letters."""
    return {state["code"]: state["name"] for state in open_table("states").to_pylist()}


@cache
def states_by_fips() -> dict[str, str]:
    """Each state's two letters, by its two FIPS digits."""
    return {state["fips"]: state["code"] for state in open_table("states").to_pylist()}
