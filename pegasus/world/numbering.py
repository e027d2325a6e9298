"""Tells repeats of one character apart: `archer`, `archer-2`."""

from collections.abc import Container

from pegasus.world.names import key


def numbered(id: str, name: str, repeat: int, characters: Container[str]) -> tuple[str, str]:
    """The id and name of a character's nth repeat, from 1. A number is skipped when another character has that id."""
    number, prefix = 1, key(id)
    for _ in range(repeat - 1):
        number += 1
        while f"{prefix}-{number}" in characters:
            number += 1
    return (id, name) if number == 1 else with_number(id, name, number)


def with_number(id: str, name: str, number: int) -> tuple[str, str]:
    return f"{id}-{number}", f"{name}-{number}" if name == id else f"{name} {number}"
