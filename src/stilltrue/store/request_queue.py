"""Where a prompt's request to the memory waits while another writer has the lock.

It has a file of its own: that writer may have `state.db` locked, and `sessions.db` is not synced to disk.
"""

import os

from stilltrue.base.database import Database

FILE = "requests.db"
# `num` is the time of arrival, in nanoseconds.
_SCHEMA = "CREATE TABLE IF NOT EXISTS requests(num INTEGER PRIMARY KEY, request TEXT)"
_BUSY_SECONDS = 2


def database(private: str) -> Database:
    return Database(os.path.join(private, FILE), _SCHEMA, durable=True, busy_seconds=_BUSY_SECONDS)
