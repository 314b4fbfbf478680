-- Paths are BLOBs of the file system's bytes, since a name need not be valid UTF-8.
-- A position in the record is the id of the newest entry at that moment, so ids are never reused.

CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
) WITHOUT ROWID;

CREATE TABLE chats (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    title TEXT NOT NULL DEFAULT '',
    folder BLOB NOT NULL,
    access TEXT NOT NULL,
    model TEXT NOT NULL DEFAULT '',
    tokens TEXT NOT NULL DEFAULT '{}',
    unsent TEXT NOT NULL DEFAULT '{}',
    updated REAL NOT NULL,
    version_id INTEGER,
    -- A file's first step after this position takes a whole copy.
    boundary INTEGER NOT NULL DEFAULT 0,
    stored_bytes INTEGER NOT NULL DEFAULT 0
);

-- A version shows its parent's items from before the prompt `fork_id`, then its own.
-- A helper chat is a version with no parent that is never the current one.
CREATE TABLE versions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    chat_id INTEGER NOT NULL REFERENCES chats ON DELETE CASCADE,
    parent_id INTEGER,
    fork_id INTEGER,
    visit INTEGER NOT NULL DEFAULT 0,
    entered_at INTEGER NOT NULL DEFAULT 0,
    left_at INTEGER
);
CREATE INDEX versions_of_chat ON versions (chat_id);

CREATE TABLE items (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    version_id INTEGER NOT NULL REFERENCES versions ON DELETE CASCADE,
    kind TEXT NOT NULL,
    unfinished INTEGER NOT NULL,
    data TEXT NOT NULL
);
CREATE INDEX items_of_version ON items (version_id);
CREATE INDEX items_of_kind ON items (version_id, kind);
CREATE INDEX unfinished_items ON items (version_id) WHERE unfinished;

CREATE TABLE pictures (
    chat_id INTEGER NOT NULL REFERENCES chats ON DELETE CASCADE,
    digest TEXT NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (chat_id, digest)
);

-- What the model knows of a file, as of a step.
CREATE TABLE reads (
    version_id INTEGER NOT NULL REFERENCES versions ON DELETE CASCADE,
    path BLOB NOT NULL,
    item_id INTEGER NOT NULL,
    digest TEXT NOT NULL,
    unread TEXT NOT NULL,
    PRIMARY KEY (version_id, path, item_id)
) WITHOUT ROWID;

CREATE TABLE entries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    chat_id INTEGER NOT NULL REFERENCES chats ON DELETE CASCADE,
    path BLOB NOT NULL,
    item_id INTEGER NOT NULL,
    cause TEXT NOT NULL,
    before TEXT, -- NULL: the file was absent
    after TEXT,
    attributes TEXT,
    no_copy TEXT, -- why `before` cannot be put back
    outside_met INTEGER NOT NULL,
    outside_before TEXT NOT NULL,
    outside_after TEXT NOT NULL,
    target_id INTEGER,
    until INTEGER,
    added INTEGER NOT NULL,
    removed INTEGER NOT NULL,
    displaces INTEGER NOT NULL,
    drops_moved_text INTEGER NOT NULL,
    patch BLOB
);
CREATE INDEX entries_of_file ON entries (chat_id, path);
CREATE INDEX entries_of_item ON entries (item_id);
CREATE INDEX removing_steps ON entries (chat_id) WHERE after IS NULL AND cause = 'step';

-- Each file's newest confirmed entry.
CREATE TABLE heads (
    chat_id INTEGER NOT NULL REFERENCES chats ON DELETE CASCADE,
    path BLOB NOT NULL,
    entry_id INTEGER NOT NULL,
    PRIMARY KEY (chat_id, path)
) WITHOUT ROWID;
CREATE INDEX heads_by_age ON heads (chat_id, entry_id);

-- Entries written ahead whose files may not have been replaced yet.
CREATE TABLE unconfirmed (
    entry_id INTEGER PRIMARY KEY REFERENCES entries ON DELETE CASCADE,
    temporary BLOB NOT NULL,
    new_folder BLOB
);

CREATE TABLE copies (
    chat_id INTEGER NOT NULL REFERENCES chats ON DELETE CASCADE,
    digest TEXT NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (chat_id, digest)
);

CREATE TABLE notes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    text TEXT NOT NULL,
    folder BLOB -- NULL: for every chat
);

CREATE TABLE disabled_skills (
    folder BLOB PRIMARY KEY
) WITHOUT ROWID;

-- The next run is not stored: it follows from `since` and the computer's time zone.
CREATE TABLE tasks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    prompt TEXT NOT NULL,
    folder BLOB NOT NULL,
    repeat TEXT NOT NULL,
    at TEXT NOT NULL,
    mode TEXT NOT NULL,
    since REAL NOT NULL,
    paused INTEGER NOT NULL DEFAULT 0,
    last_run REAL,
    last_chat INTEGER REFERENCES chats ON DELETE SET NULL,
    problem TEXT NOT NULL DEFAULT ''
);
