"""The commands for evaluations, teams and lattices."""
