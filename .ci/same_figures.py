"""Fails unless each pair of result folders has the same figures. SciPy's versions differ in an interval's last bits."""

import sys

import pandas as pd

import pegasus

for one, other in zip(sys.argv[1::2], sys.argv[2::2], strict=True):
    found, expected = pegasus.Result(one), pegasus.Result(other)
    pd.testing.assert_series_equal(found.metrics["value"], expected.metrics["value"], check_exact=True)
    pd.testing.assert_frame_equal(found.metrics, expected.metrics, rtol=1e-9, atol=1e-12)
    pd.testing.assert_frame_equal(found.routes, expected.routes)
    pd.testing.assert_frame_equal(found.runs, expected.runs)
