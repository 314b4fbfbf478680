"""The database, its migrations and the settings kept in it."""
