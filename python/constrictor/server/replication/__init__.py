"""What each client is sent of a match: snapshots, news, fog of war and spectating."""
