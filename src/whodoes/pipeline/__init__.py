"""Whole jobs: a crawl, an import or a reclassification, each with the stages that follow it."""
