-- Projects with their members, files, strings and translations, and the jobs that translate them.

CREATE TABLE projects (
    id               TEXT PRIMARY KEY,
    workspace_id     TEXT NOT NULL REFERENCES workspaces (id),
    name             TEXT NOT NULL,
    source_language  TEXT NOT NULL,
    -- Separated by spaces.
    target_languages TEXT NOT NULL,
    -- Rises with each change to its files, translations or jobs.
    revision         BIGINT NOT NULL DEFAULT 0,
    created_by       TEXT NOT NULL,
    created_at       BIGINT NOT NULL
);

CREATE TABLE project_members (
    project_id TEXT NOT NULL REFERENCES projects (id) ON DELETE CASCADE,
    user_id    TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    PRIMARY KEY (user_id, project_id)
);

CREATE TABLE project_files (
    project_id   TEXT NOT NULL REFERENCES projects (id) ON DELETE CASCADE,
    id           TEXT NOT NULL,
    name         TEXT NOT NULL,
    version      BIGINT NOT NULL,
    -- The bytes of this version lie under it.
    blob_id      TEXT NOT NULL,
    string_count BIGINT NOT NULL,
    updated_at   BIGINT NOT NULL,
    PRIMARY KEY (project_id, id),
    UNIQUE (project_id, name)
);

CREATE TABLE strings (
    id          TEXT PRIMARY KEY,
    project_id  TEXT NOT NULL,
    file_id     TEXT NOT NULL,
    position    BIGINT NOT NULL,
    -- Finds its segments in this version of the file, for any target language.
    anchor      TEXT NOT NULL,
    -- Finds it in the next version. NULL in a document, whose texts have no keys.
    name        TEXT,
    source_hash BIGINT NOT NULL,
    search_text TEXT NOT NULL,
    document    TEXT NOT NULL,
    FOREIGN KEY (project_id, file_id) REFERENCES project_files (project_id, id) ON DELETE CASCADE
);
CREATE INDEX strings_in_order ON strings (project_id, file_id, position);

CREATE TABLE string_tags (
    string_id TEXT NOT NULL REFERENCES strings (id) ON DELETE CASCADE,
    tag       TEXT NOT NULL,
    PRIMARY KEY (string_id, tag)
);

CREATE TABLE string_translations (
    string_id   TEXT NOT NULL REFERENCES strings (id) ON DELETE CASCADE,
    language    TEXT NOT NULL,
    -- Of the source that was translated. The translation is stale while the string has another.
    source_hash BIGINT NOT NULL,
    state       TEXT NOT NULL,
    -- The file itself holds this translation.
    in_file     BIGINT NOT NULL,
    batch_id    TEXT,
    search_text TEXT NOT NULL,
    document    TEXT NOT NULL,
    PRIMARY KEY (string_id, language)
);

CREATE TABLE jobs (
    id               TEXT PRIMARY KEY,
    workspace_id     TEXT NOT NULL REFERENCES workspaces (id),
    project_id       TEXT NOT NULL REFERENCES projects (id) ON DELETE CASCADE,
    name             TEXT NOT NULL,
    target_languages TEXT NOT NULL,
    review           BIGINT NOT NULL,
    -- As in 2027-03-01.
    due_date         TEXT,
    -- These two follow from its batches and their strings.
    status           TEXT NOT NULL,
    string_count     BIGINT NOT NULL,
    created_by       TEXT NOT NULL,
    created_at       BIGINT NOT NULL
);
CREATE INDEX jobs_by_project ON jobs (project_id, id);

CREATE TABLE job_assignees (
    job_id  TEXT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
    user_id TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    PRIMARY KEY (job_id, user_id)
);

-- A job has one batch for each authorization. The row outlives the batch.
CREATE TABLE rounds (
    batch_id      TEXT PRIMARY KEY,
    job_id        TEXT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
    status        TEXT NOT NULL,
    -- The batch as it was when its results were last copied.
    seen_status   TEXT NOT NULL,
    seen_edits    BIGINT NOT NULL,
    seen_revision BIGINT NOT NULL
);
CREATE INDEX rounds_by_job ON rounds (job_id, batch_id);

-- The strings of a round, for each language.
CREATE TABLE claims (
    batch_id    TEXT NOT NULL REFERENCES rounds (batch_id) ON DELETE CASCADE,
    language    TEXT NOT NULL,
    string_id   TEXT NOT NULL REFERENCES strings (id) ON DELETE CASCADE,
    source_hash BIGINT NOT NULL,
    -- The names of its segments, such as plural forms, each on a line.
    forms       TEXT NOT NULL,
    PRIMARY KEY (batch_id, language, string_id)
);
CREATE INDEX claims_by_string ON claims (string_id, language);
