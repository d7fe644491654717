"""The session loop, and simulated participants on a virtual clock."""
