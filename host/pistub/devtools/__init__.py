"""The subcommands that only a checkout has, behind `make test` and the like."""
