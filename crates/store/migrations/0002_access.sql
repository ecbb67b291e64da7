-- Keys, uploads and the secret that signs links.

CREATE TABLE api_keys (
    id           TEXT PRIMARY KEY,
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    name         TEXT NOT NULL,
    secret_hash  TEXT NOT NULL UNIQUE,
    -- Separated by spaces.
    scopes       TEXT NOT NULL,
    created_by   TEXT NOT NULL,
    created_at   BIGINT NOT NULL,
    -- The row stays, because batches and events name the key by its id.
    revoked_at   BIGINT
);

CREATE TABLE secrets (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

CREATE TABLE uploads (
    id           TEXT PRIMARY KEY,
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    created_by   TEXT NOT NULL,
    file_name    TEXT NOT NULL,
    size_bytes   BIGINT NOT NULL,
    -- NULL for a file that came within an authenticated request.
    secret_hash  TEXT,
    state        TEXT NOT NULL,
    -- The end of the present state.
    expires_at   BIGINT NOT NULL
);
CREATE INDEX uploads_by_expiry ON uploads (expires_at);

ALTER TABLE batches ADD COLUMN upload_id TEXT;
CREATE UNIQUE INDEX batches_by_upload ON batches (upload_id);

-- Batches that are being created or deleted, whose blobs a crash could leave behind without them.
CREATE TABLE loose_blobs (
    batch_id TEXT PRIMARY KEY,
    since    BIGINT NOT NULL
);
