"""The difference between the facts that a source has in the ledger and those that it gives now."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from graphdeck._claims import MENTION
from graphdeck._factset import FactSet

LiveFact = tuple[int, str, str, str, str, str]
"""A ledger row's id, then its claim."""

MASS_DELETE_FLOOR = 100


@dataclass
class Diff:
    """The counts leave out mentions, and hidden types too unless the source has nothing else."""

    new: dict[str, str]
    """The claims to add, in a FactSet's form."""
    ended: list[int] = field(default_factory=list)
    before: int = 0
    added: int = 0
    changed: int = 0
    removed: int = 0
    reshaped: bool = False
    """The facts before were stored under a shape that a pack has broken, so even equal ones are a change."""

    def __bool__(self) -> bool:
        return bool(self.new or self.ended or self.reshaped)

    @property
    def after(self) -> int:
        return self.before + self.added - self.removed

    @property
    def is_mass_delete(self) -> bool:
        if self.reshaped and self.after * 2 >= self.before:
            return False  # New keys, not fewer facts.
        if self.removed == self.before:
            return self.before > 0
        return self.before > MASS_DELETE_FLOOR and self.removed * 2 > self.before


def diff_facts(live: Iterable[LiveFact], facts: FactSet) -> Diff:
    """Compare them. This uses up `facts`, so that a large source is in memory only once."""
    new, hidden = facts.claims, facts.schema._hidden
    ended: list[int] = []
    shown, unshown, mentions = Diff(new, ended), Diff(new, ended), Diff(new, ended)

    def tally_of(b: str, type_name: str, discriminator: str) -> Diff:
        return mentions if not b and discriminator == MENTION else unshown if type_name in hidden else shown

    take = new.pop
    for row_id, a, b, type_name, discriminator, properties in live:
        key = f"{a}\0{b}\0{type_name}\0{discriminator}"
        if (now := take(key, None)) == properties:
            continue
        ended.append(row_id)
        tally = tally_of(b, type_name, discriminator)
        if now is None:
            tally.removed += 1
        else:
            new[key] = now
            tally.changed += 1
            tally.added -= 1  # Its new claim is counted below.
    for key in new:
        tally_of(*key.split("\0")[1:]).added += 1
    for tally in (shown, unshown):
        after = sum(count for name, count in facts.counts.items() if (name in hidden) == (tally is unshown))
        tally.before = after - tally.added + tally.removed
    return shown if shown.before or shown.added else unshown
