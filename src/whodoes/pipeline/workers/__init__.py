"""Running a job's work elsewhere: in worker processes, on a cluster, or in the background."""
