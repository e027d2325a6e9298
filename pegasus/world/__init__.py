"""Turns the files that a designer writes into a `World`. Start at `load.py`.

`xml.py` and `importers/` read files into nodes, and `document.py` joins those into one tree, the document.
`overrides.py` edits the document, and `readers/` check it and build the frozen model of `model.py`.
"""
