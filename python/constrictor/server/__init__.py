"""The server around the matches: connections, seats, command queues and packets."""
