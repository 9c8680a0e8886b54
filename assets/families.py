"""Every family: the `family` of the package that bears its name."""

import pkgutil
from importlib import import_module

import assets
from assets.family import Family

FAMILIES: dict[str, Family] = {
    module.name: import_module(f"assets.{module.name}").family
    for module in pkgutil.iter_modules(assets.__path__)
    if module.ispkg
}
