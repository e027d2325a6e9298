"""The rules of play, in the Python that Numba compiles. Start reading at `run.py`, then `visit.py` and `battle.py`.

Every rule takes the `Game` first. Fighters, items, places and the rest are row numbers in its tables. A `site` is the
number of the formula that an error should point at.
"""
