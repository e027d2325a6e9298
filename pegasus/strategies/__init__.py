"""How parties move, whom fighters choose and who acts next. Importing this registers the built-in strategies."""

from pegasus.strategies import battle, movement, targeting

__all__ = ["battle", "movement", "targeting"]
