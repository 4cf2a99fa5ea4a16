"""The command line. Each command parses, calls and prints, and imports only what it uses."""

from autograder.cli.commands import main as main
