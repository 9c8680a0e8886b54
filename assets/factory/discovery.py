"""Each family's assets by its name: the `family` of the package `assets.NAME`."""

from importlib import import_module

from assets.factory.decorators import Family
from data_contracts import families

FAMILIES: dict[str, Family] = {name: import_module(f"assets.{name}").family for name in families.FAMILIES}
