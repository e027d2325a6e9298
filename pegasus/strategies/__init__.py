"""Who plays, how parties move, whom fighters choose and who acts next. Importing this registers the built-in ones."""

from pegasus.strategies import battle, movement, players, targeting

__all__ = ["battle", "movement", "players", "targeting"]
