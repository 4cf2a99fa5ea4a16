"""Everything that is written for people to read: sheets, pages and the terminal summary."""
