-- Chunks that are filled in bit by bit, token counts, daily caps and style guides.

ALTER TABLE batches ADD COLUMN pending BIGINT NOT NULL DEFAULT 0;
ALTER TABLE batches ADD COLUMN reviewed BIGINT NOT NULL DEFAULT 0;
-- Rises with every submission, so that whatever was made from the targets can tell that it is out of date.
ALTER TABLE batches ADD COLUMN edits BIGINT NOT NULL DEFAULT 0;
-- 0, unless the batch is only kept for a while, and out of sight.
ALTER TABLE batches ADD COLUMN expires_at BIGINT NOT NULL DEFAULT 0;
ALTER TABLE batches ADD COLUMN input_tokens BIGINT NOT NULL DEFAULT 0;
ALTER TABLE batches ADD COLUMN cached_tokens BIGINT NOT NULL DEFAULT 0;
ALTER TABLE batches ADD COLUMN output_tokens BIGINT NOT NULL DEFAULT 0;
CREATE INDEX batches_by_expiry ON batches (expires_at) WHERE expires_at > 0;

ALTER TABLE ledger ADD COLUMN input_tokens BIGINT NOT NULL DEFAULT 0;
ALTER TABLE ledger ADD COLUMN cached_tokens BIGINT NOT NULL DEFAULT 0;
ALTER TABLE ledger ADD COLUMN output_tokens BIGINT NOT NULL DEFAULT 0;

-- How the terms that recur in a batch are translated, so that all its chunks agree.
CREATE TABLE renderings (
    batch_id TEXT NOT NULL REFERENCES batches (id) ON DELETE CASCADE,
    language TEXT NOT NULL,
    terms    TEXT NOT NULL,
    PRIMARY KEY (batch_id, language)
);

-- The words sent to an engine with a daily cap. A day is counted from 1970, in UTC.
CREATE TABLE engine_days (
    engine TEXT NOT NULL,
    day    BIGINT NOT NULL,
    words  BIGINT NOT NULL,
    PRIMARY KEY (engine, day)
);

CREATE TABLE style_guides (
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    name         TEXT NOT NULL,
    -- Empty for every language.
    language     TEXT NOT NULL,
    text         TEXT NOT NULL,
    formality    TEXT,
    updated_at   BIGINT NOT NULL,
    PRIMARY KEY (workspace_id, name, language)
);
