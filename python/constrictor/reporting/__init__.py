"""What a process tells its user, its log and its parent."""
