"""Runs a program on a board with no prompt."""
