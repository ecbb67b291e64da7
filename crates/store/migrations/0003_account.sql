-- Grants of credits, the event log and feedback.

ALTER TABLE workspaces ADD COLUMN confirm_above BIGINT NOT NULL DEFAULT 1000;

CREATE TABLE grants (
    id           TEXT PRIMARY KEY,
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    amount       BIGINT NOT NULL,
    used         BIGINT NOT NULL DEFAULT 0,
    reserved     BIGINT NOT NULL DEFAULT 0,
    -- The largest BIGINT for never, so that it sorts last on both databases.
    expires_at   BIGINT NOT NULL,
    CHECK (used >= 0 AND reserved >= 0 AND used + reserved <= amount)
);
CREATE INDEX grants_in_turn ON grants (workspace_id, expires_at, id);

-- What a batch has taken from each grant, so that it goes back to the same one.
CREATE TABLE holds (
    batch_id TEXT NOT NULL REFERENCES batches (id) ON DELETE CASCADE,
    grant_id TEXT NOT NULL REFERENCES grants (id),
    reserved BIGINT NOT NULL,
    charged  BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (batch_id, grant_id)
);

-- Append-only. It holds no document text or file name, and outlives its batches.
CREATE TABLE events (
    id           TEXT PRIMARY KEY,
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    project_id   TEXT,
    batch_id     TEXT,
    actor        TEXT NOT NULL,
    action       TEXT NOT NULL,
    credits      BIGINT NOT NULL,
    detail       TEXT NOT NULL,
    created_at   BIGINT NOT NULL
);
CREATE INDEX events_by_age ON events (workspace_id, id);

CREATE TABLE feedback (
    id           TEXT PRIMARY KEY,
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    actor        TEXT NOT NULL,
    report       TEXT NOT NULL,
    created_at   BIGINT NOT NULL
);
