"""Builds students' submissions, runs a lab's checks on them, and reports."""
