"""Check a Mansion result from its tables and the plain rules."""
