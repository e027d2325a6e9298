"""Formulas, such as `2d6 + self.attack`.

`parser.py` turns the text into the terms of `tree.py`. `binding.py` then checks its names against a `scope.py` scope,
writes its params out and works out its constants.
"""
