"""Sites, hosts, URLs and pages."""


def upgrade() -> None:
    """These tables are the same in both formats."""
