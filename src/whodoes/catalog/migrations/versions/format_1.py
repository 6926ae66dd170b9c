"""Format 1, the first revision. A new catalog is created from the schema, not from here."""

revision = "1"
down_revision = None


def upgrade() -> None:
    """There is no older format to come from."""
