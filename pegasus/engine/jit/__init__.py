"""All that touches Numba, and nothing else. Start at `marks`, the only module here that the rules import."""
