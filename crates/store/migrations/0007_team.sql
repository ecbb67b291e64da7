-- Users, their roles and sign-ins, and the apps that they connect.

CREATE TABLE users (
    -- The email address, in lower case.
    id            TEXT PRIMARY KEY,
    workspace_id  TEXT NOT NULL REFERENCES workspaces (id),
    name          TEXT NOT NULL,
    role          TEXT NOT NULL,
    password_hash TEXT NOT NULL,
    created_at    BIGINT NOT NULL
);

-- The user whose role limits the key. NULL for a key that goes back to the server's command line.
ALTER TABLE api_keys ADD COLUMN maker_id TEXT;

-- One-time links: the first owner's, invitations and password resets.
CREATE TABLE user_links (
    id           TEXT PRIMARY KEY,
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    secret_hash  TEXT NOT NULL UNIQUE,
    purpose      TEXT NOT NULL,
    -- NULL in the first owner's link.
    email        TEXT,
    role         TEXT NOT NULL,
    created_by   TEXT NOT NULL,
    maker_id     TEXT,
    expires_at   BIGINT NOT NULL
);

CREATE TABLE browser_sessions (
    secret_hash TEXT PRIMARY KEY,
    user_id     TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    expires_at  BIGINT NOT NULL
);

CREATE TABLE sign_in_attempts (
    -- A hash, since people type passwords into the wrong field.
    email_hash TEXT PRIMARY KEY,
    attempts   BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);

-- OAuth clients that registered themselves.
CREATE TABLE oauth_clients (
    id            TEXT PRIMARY KEY,
    name          TEXT NOT NULL,
    -- Separated by spaces.
    redirect_uris TEXT NOT NULL,
    secret_hash   TEXT,
    -- 1 once a user has allowed it.
    is_allowed    BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX oauth_clients_in_turn ON oauth_clients (is_allowed, id);

-- One consent of a user to a client.
CREATE TABLE apps (
    id             TEXT PRIMARY KEY,
    user_id        TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    client_id      TEXT NOT NULL,
    client_name    TEXT NOT NULL,
    scopes         TEXT NOT NULL,
    audience       TEXT NOT NULL,
    redirect_uri   TEXT NOT NULL,
    code_challenge TEXT NOT NULL,
    created_at     BIGINT NOT NULL,
    -- When it last got a token. NULL until its code is exchanged.
    last_used_at   BIGINT,
    expires_at     BIGINT NOT NULL
);

-- Codes, access tokens and refresh tokens. The prefix of the secret tells which.
CREATE TABLE app_tokens (
    secret_hash TEXT PRIMARY KEY,
    app_id      TEXT NOT NULL REFERENCES apps (id) ON DELETE CASCADE,
    scopes      TEXT NOT NULL,
    audience    TEXT NOT NULL,
    expires_at  BIGINT NOT NULL,
    -- A spent token stays, so that a second use is noticed.
    spent_at    BIGINT
);
CREATE INDEX app_tokens_by_app ON app_tokens (app_id);
CREATE INDEX app_tokens_by_expiry ON app_tokens (expires_at);
