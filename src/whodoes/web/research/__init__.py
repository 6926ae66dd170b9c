"""The Research section: evaluations, clusters, teams and lattices.

The rest of the app mounts its routers, `CrawlExtensions` and these tables. They are defined here,
with no imports, because a job's process loads them too.
"""

RESULT_PAGES = {
    "cluster": "/research/clusters?kind={result[kind]}",
    "evaluate": "/research/evaluations/{job.id}",
    "harvest": "/research/evaluations/{job.id}",
}
"""Each kind of job, and the page that shows its result."""

FIELDS = {
    "groups": "Groups",
    "min_similarity": "Least similarity",
    "named_only": "Judge only the named records",
    "skip_missing": "Skip names that the catalog lacks",
    "teams": "Teams",
    "truth": "A file of true answers",
}
"""The form labels of the settings that messages refer to."""

PAGES = {"cluster": "the Research page"}
"""The pages that stand for the commands that messages refer to."""
