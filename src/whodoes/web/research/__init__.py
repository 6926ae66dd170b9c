"""The pages and API routes for evaluations and teams."""
