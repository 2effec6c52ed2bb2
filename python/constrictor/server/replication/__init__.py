"""What each client is sent of a match: snapshots, messages, fog of war and spectating."""
