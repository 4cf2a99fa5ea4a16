"""What an assignment is, and how one is read from a folder or an Otter bundle."""
