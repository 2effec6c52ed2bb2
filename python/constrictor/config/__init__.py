"""What a host chooses: the rules, their file, and the command line."""
