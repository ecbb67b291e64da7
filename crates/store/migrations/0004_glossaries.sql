-- Glossaries and their terms.

CREATE TABLE glossaries (
    id              TEXT PRIMARY KEY,
    workspace_id    TEXT NOT NULL REFERENCES workspaces (id),
    source_language TEXT NOT NULL,
    target_language TEXT NOT NULL,
    name            TEXT NOT NULL,
    term_count      BIGINT NOT NULL DEFAULT 0,
    updated_at      BIGINT NOT NULL,
    UNIQUE (workspace_id, source_language, target_language, name)
);

CREATE TABLE terms (
    glossary_id   TEXT NOT NULL REFERENCES glossaries (id) ON DELETE CASCADE,
    -- Both terms in one letter case, which neither database can do for every script.
    folded_source TEXT NOT NULL,
    folded_target TEXT NOT NULL,
    source        TEXT NOT NULL,
    target        TEXT NOT NULL,
    PRIMARY KEY (glossary_id, folded_source)
);
