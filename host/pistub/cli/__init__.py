"""The `pistub` command, which the Makefile's targets call too."""
