-- Runs unchanged on SQLite and PostgreSQL, so every column is BIGINT or TEXT.
-- Times are milliseconds since 1970, flags are 0 or 1, and documents are JSON that only the service reads.

CREATE TABLE workspaces (
    id        TEXT PRIMARY KEY,
    name      TEXT NOT NULL UNIQUE,
    -- The workspace with the lowest is the next to have a task taken.
    last_turn BIGINT NOT NULL DEFAULT 0
);
INSERT INTO workspaces (id, name) VALUES ('default', 'default');

CREATE TABLE batches (
    id               TEXT PRIMARY KEY,
    workspace_id     TEXT NOT NULL REFERENCES workspaces (id),
    project_id       TEXT,
    name             TEXT NOT NULL,
    -- Lowered by us, because SQLite's LOWER knows only ASCII.
    search_text      TEXT NOT NULL,
    file_name        TEXT NOT NULL,
    source_path      TEXT,
    status           TEXT NOT NULL,
    archived         BIGINT NOT NULL DEFAULT 0,
    -- Belongs to a command-line run: only a worker that names the batch takes its tasks.
    attached         BIGINT NOT NULL,
    idempotency_key  TEXT,
    request_hash     TEXT NOT NULL,
    settings         TEXT NOT NULL,
    plan             TEXT NOT NULL,
    plan_revision    BIGINT NOT NULL,
    quality          TEXT,
    engine           TEXT,
    -- 0 when the engine is free.
    words_per_credit BIGINT NOT NULL DEFAULT 0,
    credits_reserved BIGINT NOT NULL DEFAULT 0,
    credits_charged  BIGINT NOT NULL DEFAULT 0,
    words_total      BIGINT NOT NULL,
    words_finished   BIGINT NOT NULL DEFAULT 0,
    words_translated BIGINT NOT NULL DEFAULT 0,
    translated       BIGINT NOT NULL DEFAULT 0,
    reused           BIGINT NOT NULL DEFAULT 0,
    flagged          BIGINT NOT NULL DEFAULT 0,
    failed           BIGINT NOT NULL DEFAULT 0,
    results          TEXT,
    error            TEXT,
    created_by       TEXT NOT NULL,
    approved_by      TEXT,
    created_at       BIGINT NOT NULL,
    approved_at      BIGINT,
    finished_at      BIGINT,
    UNIQUE (workspace_id, created_by, idempotency_key)
);
CREATE INDEX batches_by_age ON batches (workspace_id, id);

-- Segments, targets and leases have a table each: an update rewrites the whole row, and segments are large.
CREATE TABLE chunks (
    batch_id TEXT NOT NULL REFERENCES batches (id) ON DELETE CASCADE,
    position BIGINT NOT NULL,
    language TEXT NOT NULL,
    words    BIGINT NOT NULL,
    segments TEXT NOT NULL,
    PRIMARY KEY (batch_id, position)
);

CREATE TABLE targets (
    batch_id      TEXT NOT NULL REFERENCES batches (id) ON DELETE CASCADE,
    position      BIGINT NOT NULL,
    version       BIGINT NOT NULL,
    translated    BIGINT NOT NULL,
    reused        BIGINT NOT NULL,
    flagged       BIGINT NOT NULL,
    failed        BIGINT NOT NULL,
    pending       BIGINT NOT NULL,
    reviewed      BIGINT NOT NULL,
    pending_words BIGINT NOT NULL,
    -- Last, so that SQLite can read the counts without it.
    targets       TEXT NOT NULL,
    PRIMARY KEY (batch_id, position)
);

-- Work that remains. A row is deleted in the transaction that stores its outcome.
CREATE TABLE tasks (
    batch_id     TEXT NOT NULL REFERENCES batches (id) ON DELETE CASCADE,
    workspace_id TEXT NOT NULL,
    -- A chunk's position, or -1 for the merge step.
    position     BIGINT NOT NULL,
    -- NULL for the merge step, which any worker can run.
    engine       TEXT,
    attached     BIGINT NOT NULL,
    lease        TEXT,
    leased_until BIGINT NOT NULL DEFAULT 0,
    attempts     BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (batch_id, position)
);
CREATE INDEX tasks_in_turn ON tasks (workspace_id, position, batch_id);

-- Append-only. It holds no document text, and outlives its batches.
CREATE TABLE ledger (
    id           TEXT PRIMARY KEY,
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    project_id   TEXT,
    batch_id     TEXT,
    actor        TEXT NOT NULL,
    kind         TEXT NOT NULL,
    credits      BIGINT NOT NULL,
    words        BIGINT NOT NULL,
    language     TEXT,
    created_at   BIGINT NOT NULL
);
CREATE INDEX ledger_by_time ON ledger (workspace_id, created_at);
