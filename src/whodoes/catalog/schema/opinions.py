"""What a language model answered about records. No server's address is stored."""

from sqlalchemy import BigInteger, Boolean, Column, Table

from whodoes.catalog.schema.columns import Json, SortedText, metadata, ref, required

opinions = Table(
    "opinions",
    metadata,
    ref("record_id", "records", key=True),
    Column("question", SortedText, primary_key=True),  # a digest; a provider's records share it
    required("concepts_key", BigInteger),  # digests of the ontology and of this record's text
    required("text_key", BigInteger),
    Column("answer", Json),  # none if the question was asked in vain
    required("chosen", Boolean, "0"),  # the latest answer about the record under this ontology
)
