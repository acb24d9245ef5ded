"""The index's table of what each note is about: files, folders, symbols and commands."""

SCHEMA = """
CREATE TABLE places(
    key TEXT, scope TEXT, num INTEGER, pattern TEXT, weight REAL, PRIMARY KEY(key, scope, num, pattern)
) WITHOUT ROWID;
CREATE INDEX places_num ON places(num)
"""
