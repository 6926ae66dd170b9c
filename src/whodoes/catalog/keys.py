"""Short digests that stand for long values in indexes."""

from hashlib import blake2b


def key_of(value: str | bytes) -> int:
    """Return a signed 64-bit digest. Among five million values, two agree once in a million."""
    data = value.encode(errors="replace") if isinstance(value, str) else value
    return int.from_bytes(blake2b(data, digest_size=8).digest(), signed=True)
