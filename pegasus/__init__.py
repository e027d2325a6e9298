"""Pegasus: a Monte Carlo simulator for progression games.

>>> import pegasus
>>> result = pegasus.run("example:paper", runs=200, reports=False)
>>> result["victory"].low < result["victory"].value < result["victory"].high
True

`__init__.pyi` lists the public names, and docs/python.md describes them. Each is imported on first use, so that a
command loads only the libraries that it needs.
"""

import lazy_loader

from pegasus.version import VERSION

__version__ = VERSION
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
