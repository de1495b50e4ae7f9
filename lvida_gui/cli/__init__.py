"""The `lvida` command. `main` lists its subcommands."""
