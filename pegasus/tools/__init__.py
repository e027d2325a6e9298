"""The public functions, each in a module or folder of its name. Users import them from `pegasus` itself."""

import os

PathLike = str | os.PathLike[str]
