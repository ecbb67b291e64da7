-- The translation memory, and the index that finds similar texts in it.

CREATE TABLE memory (
    id              BIGINT PRIMARY KEY,
    workspace_id    TEXT NOT NULL,
    project_id      TEXT,
    -- The batch that made the entry, which may be gone. NULL if it was imported.
    batch_id        TEXT,
    source_language TEXT NOT NULL,
    target_language TEXT NOT NULL,
    origin          TEXT NOT NULL,
    -- A hash of the workspace, the two languages without their regions, and whether an engine made the entry.
    shelf           BIGINT NOT NULL,
    -- A hash of the workspace, the languages and all else that must agree for an exact match.
    source_key      BIGINT NOT NULL,
    -- Tells the entries for one source apart. A new entry replaces the one in its slot.
    slot            BIGINT NOT NULL,
    -- One sentence of a longer entry, whose slot it shares.
    is_sentence     BIGINT NOT NULL,
    document        TEXT NOT NULL
);
CREATE UNIQUE INDEX memory_by_source ON memory (source_key, slot);
CREATE INDEX memory_by_shelf ON memory (shelf, id);
CREATE INDEX memory_by_batch ON memory (batch_id, slot) WHERE batch_id IS NOT NULL;

-- One row, which every writer locks. So entries are committed in the order of their ids, and no id is used twice.
CREATE TABLE memory_counters (
    next_id  BIGINT NOT NULL,
    erasures BIGINT NOT NULL
);
INSERT INTO memory_counters (next_id, erasures) VALUES (0, 0);

-- Each block of consecutive ids has an index of its own, so that adding to it rewrites little.
CREATE TABLE memory_blocks (
    block         BIGINT PRIMARY KEY,
    -- The first id that is not indexed.
    indexed_until BIGINT NOT NULL
);

CREATE TABLE memory_buckets (
    -- The block times the number of buckets in a block, plus the bucket's number.
    bucket   BIGINT PRIMARY KEY,
    postings TEXT NOT NULL
);
