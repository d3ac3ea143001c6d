"""Assigns each run to an arm of a trial."""

from hashlib import blake2b

ARMS = ("control", "trial")


def arm_of(run_id: str, key: str, share: float) -> str:
    """Return a run's arm, the same in every process. Without the trial's key, nobody can pick an id to get an arm."""
    place = int.from_bytes(blake2b(run_id.encode(errors="replace"), key=key.encode(), digest_size=6).digest())
    return "trial" if place < share * 2**48 else "control"
