import gc

import pytest

pytest.register_assert_rewrite("support")

# The writers and the readers of tables make millions of objects without cycles. By default Python would look for
# cycles after every 700.
gc.set_threshold(100_000)
