"""What the expert has learnt for a world, and the file that keeps it.

Everything in it goes by name, not by row, so it still makes sense to a world that has been edited since.
"""

import hashlib
import io
import json
import zipfile
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pegasus.errors import PegasusError

_FORMAT = 1
_MOST_BYTES = 2**30  # unpacked, since the file may come from a stranger


@dataclass(frozen=True, eq=False)
class Policy:
    """With no weights, the expert plays as the script does."""

    world: str = ""  # a digest of the world that it was chosen for
    # The weights of each flag, of each knot of each number, and of each tag's output: see `players/senses.py`.
    rows: tuple[str, ...] = ()
    weights: NDArray[np.float16] = field(default_factory=lambda: np.zeros((0, 0), np.float16))
    scales: dict[str, tuple[float, float, int]] = field(default_factory=dict)  # each number's low, high and knots
    temperature: float = 0.0  # at 0 it always takes the option that scores highest
    has_choices: bool = True
    practice_runs: int = 0  # how many the learner played
    is_rough: bool = False  # whether there are signs that the world is too large to learn well
    noise: dict[str, float] = field(default_factory=dict)  # by metric: how far it might move if learnt on other dice

    @property
    def is_script(self) -> bool:
        return not self.rows

    @property
    def notes(self) -> tuple[str, ...]:
        """What a reader must be told beside any figure that this policy gave."""
        if not self.has_choices:
            return ("The party never has a choice here, so skill cannot matter.",)
        notes = ["The expert's play is the best that Pegasus found, so perfect play may do better still."]
        if self.is_rough:
            notes.append("This world is too large for the expert to learn well, so perfect play may do much better.")
        if self.is_script:
            notes.append("Nothing that it learnt beat the script, so the expert plays as the script does.")
        return tuple(notes)

    @cached_property
    def digest(self) -> str:
        """The same for two policies that play alike, whatever worlds they were chosen for."""
        facts = json.dumps([self.rows, self.scales, self.temperature]).encode()
        return hashlib.sha256(facts + self.weights.astype("<f2").tobytes()).hexdigest()

    def to_bytes(self) -> bytes:
        """A zip of JSON and the bare weights. The same policy always gives the same bytes."""
        facts = {it.name: getattr(self, it.name) for it in fields(self) if it.name != "weights"}
        parts = {
            "policy.json": json.dumps({"format": _FORMAT, "lanes": self.weights.shape[1], **facts}).encode(),
            "weights.float16": self.weights.astype("<f2").tobytes(),
        }
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            for name, content in parts.items():
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
        return packed.getvalue()

    @classmethod
    def from_bytes(cls, packed: bytes, file: str) -> Self:
        """`file` is only for the error message."""
        try:
            with zipfile.ZipFile(io.BytesIO(packed)) as archive:
                if sum(entry.file_size for entry in archive.infolist()) > _MOST_BYTES:
                    raise ValueError("it is too large")
                return cls._from_parts(json.loads(archive.read("policy.json")), archive.read("weights.float16"))
        except Exception as error:  # zipfile, zlib, json and NumPy each have errors of their own
            raise PegasusError(f"{file}: this does not hold a policy that Pegasus can read: {error}") from None

    @classmethod
    def _from_parts(cls, facts: dict[str, Any], weights: bytes) -> Self:
        if facts["format"] != _FORMAT:
            raise ValueError(f"it has format {facts['format']}; upgrade Pegasus")
        rows = tuple(map(str, facts["rows"]))
        scales = {name: (float(low), float(high), int(knots)) for name, (low, high, knots) in facts["scales"].items()}
        table = np.frombuffer(weights, "<f2").reshape(len(rows), facts["lanes"]).astype(np.float16)
        if not (np.isfinite(table).all() and np.isfinite([*scales.values()]).all()):
            raise ValueError("some of its numbers are not finite")
        return cls(
            world=str(facts["world"]),
            rows=rows,
            weights=table,
            scales=scales,
            temperature=float(facts["temperature"]),
            has_choices=bool(facts["has_choices"]),
            practice_runs=int(facts["practice_runs"]),
            is_rough=bool(facts["is_rough"]),
            noise={metric: float(margin) for metric, margin in facts["noise"].items()},
        )


def noise_between(one: Policy | None, other: Policy | None, metric: str) -> float:
    """How much of a difference in the metric learning alone could explain. `None` stands for any other player."""
    if one and other and one.digest == other.digest:
        return 0.0
    return max((policy.noise.get(metric, 0.0) for policy in (one, other) if policy), default=0.0)
