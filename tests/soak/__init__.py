"""Repeated kills and steps. `make soak` runs many; test_soak.py runs a few."""
