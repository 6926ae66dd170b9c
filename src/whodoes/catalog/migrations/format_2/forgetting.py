"""What has been forgotten."""


def upgrade() -> None:
    """These tables are the same in both formats."""
