"""Records, sightings and changes."""


def upgrade() -> None:
    """These tables are the same in both formats."""
