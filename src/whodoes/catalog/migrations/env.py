"""Alembic runs this, on the connection that `upgrade` hands it."""

from alembic import context

context.configure(
    connection=context.config.attributes["connection"],
    version_table="catalog_format",
    render_as_batch=True,
)
context.run_migrations()
