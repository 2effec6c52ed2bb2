"""The server around the matches: connections, slots, command queues and packets."""
