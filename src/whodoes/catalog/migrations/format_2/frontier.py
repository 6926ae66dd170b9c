"""Sites, hosts, URLs and pages.

Every host stays in its site, since the digests of its records include the site's id.
"""

import sqlalchemy as sa
from alembic import op

from whodoes.catalog.schema.columns import SortedText, required
from whodoes.urls import subdomain_site


def upgrade() -> None:
    op.add_column("urls", required("sets_cookie", sa.Integer, "0"))
    with op.batch_alter_table("hosts") as table:
        table.add_column(required("covers", SortedText, ""))
        table.add_column(required("has_twin", sa.Boolean, "0"))
        table.drop_constraint("uq_hosts_name", type_="unique")
    op.create_index("ix_hosts_name", "hosts", ["name", "site_id", "covers"], unique=True)
    op.create_index("ix_hosts_covers", "hosts", ["covers"])
    connection = op.get_bind()
    stored = "SELECT hosts.id, hosts.name, sites.name FROM hosts JOIN sites ON sites.id = site_id"
    for host_id, host, site in connection.execute(sa.text(stored)).all():
        if host != site and (covers := subdomain_site(host)) != site:
            connection.execute(
                sa.text("UPDATE hosts SET covers = :covers WHERE id = :id"),
                {"covers": covers, "id": host_id},
            )
