"""The mathematics that the course's assignments share: problem families and objectives."""
