import numpy as np
import pint
import pytest

from data_contracts.families import FAMILIES, schema_of
from data_contracts.schema import units


@pytest.mark.parametrize("kind", units.KINDS)
def test_every_conversion_agrees_with_pint(kind):
    first, *others = units.KINDS[kind]
    for unit in others:
        theirs = pint.Quantity(1490.0, {"ppb": "nL/L"}.get(unit, unit)).m_as(first)
        assert units.convert(np.array([1490.0]), unit, first)[0] == pytest.approx(theirs)
        assert units.convert(np.array([theirs]), first, unit)[0] == pytest.approx(1490)


def test_every_declared_unit_is_known():
    declared = {quantity.unit for family in FAMILIES for quantity in schema_of(family, "").quantities}
    assert {units.parse_unit(unit) for unit in declared} == declared
