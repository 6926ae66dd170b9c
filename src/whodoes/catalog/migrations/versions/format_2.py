"""Format 2. Each step changes one group of tables."""

from whodoes.catalog.migrations.format_2 import businesses, forgetting, frontier, judgments

revision = "2"
down_revision = "1"


def upgrade() -> None:
    frontier.upgrade()
    businesses.upgrade()
    forgetting.upgrade()
    judgments.upgrade()
