"""tickscope.open() on an .rgp capture and a tinygrad profile. Both are synthetic."""

import tickscope
from gpu.capture import ADD, put
from gpu.containers import small_profile, small_rgp


def test_an_rgp_capture(tmp_path):
    trace = tickscope.open(put(tmp_path / "synthetic.rgp", small_rgp()))
    assert trace.kind == "gpu" and trace.columns()["se"].tolist() == [0, 0, 0, 1, 1, 1]


def test_a_tinygrad_profile(tmp_path):
    trace = tickscope.open(put(tmp_path / "profile.pkl.synthetic", small_profile()))
    hits = [(row["kernel"], row["hits"]) for row in trace.stats() if row["instruction"] == ADD]
    assert hits == [("scale", 2), ("by_hand", 1)]
