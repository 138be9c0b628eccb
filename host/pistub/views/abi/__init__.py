"""Calling conventions: where a function's arguments and result are passed."""
