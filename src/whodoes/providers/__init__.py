"""The one place that decides whether two things are one business.

The comparators are `names` (with `legal_forms`), `contacts`, `numbers` and `places`.
Four questions use them:

- Are two readings of one page one business? `extract.html.records`
- Is a record one that its site has shown before? `same_site`
- Is a new record a missing one that has changed? `renames`
- Are records of different sites one provider? `traits`, `evidence` and `grouping`

They may change freely, since no digest in `catalog.digests` depends on them. Only the index of
`Traits.keys` is stored, and it is rebuilt when `KEYS_VERSION` changes.
"""
