import gc

import pytest

pytest.register_assert_rewrite("support")

# The writers and the readers of tables make millions of objects without cycles. By default Python would look for
# cycles after every 700.
gc.set_threshold(100_000)


def pytest_collection_modifyitems(items):
    """A long test that began last would leave the other workers idle."""
    items.sort(key=lambda item: item.get_closest_marker("starts_first") is None)
