-- SQLite takes PostgreSQL's type names, and stores a uuid as a blob and a time as RFC 3339 text.
-- JSON is kept as text: jsonb refuses U+0000 and rewrites numbers.

CREATE TABLE apps (
    id                  uuid NOT NULL PRIMARY KEY,
    name                text NOT NULL,
    key_sha256          bytea NOT NULL UNIQUE CHECK (length(key_sha256) = 32),
    prepared_key_sha256 bytea CHECK (length(prepared_key_sha256) = 32),
    active              boolean NOT NULL,
    lead_scoring        boolean NOT NULL,
    created_at          timestamptz NOT NULL
);

CREATE TABLE ai_profiles (
    version    integer NOT NULL PRIMARY KEY CHECK (version > 0),
    provider   text NOT NULL CHECK (provider IN ('aihub', 'openai-compatible')),
    model      text NOT NULL,
    base_url   text,
    timeout_ms bigint NOT NULL CHECK (timeout_ms > 0),
    options    text NOT NULL,
    active     boolean NOT NULL,
    created_at timestamptz NOT NULL,
    created_by text NOT NULL,
    CONSTRAINT ai_profiles_url CHECK ((provider = 'aihub') = (base_url IS NULL))
);
CREATE UNIQUE INDEX ai_profiles_one_active ON ai_profiles (active) WHERE active;

CREATE TABLE audit_log (
    id      uuid NOT NULL PRIMARY KEY,
    at      timestamptz NOT NULL,
    author  text NOT NULL,
    action  text NOT NULL,
    subject text NOT NULL,
    detail  text NOT NULL
);

-- A row per started daemon. Runs outlive it, so they do not reference it.
CREATE TABLE nodes (
    id           uuid NOT NULL PRIMARY KEY,
    heartbeat_at timestamptz NOT NULL
);

CREATE TABLE runs (
    id                     uuid NOT NULL PRIMARY KEY,
    app_id                 uuid NOT NULL REFERENCES apps (id),
    request_id             uuid NOT NULL,
    node_id                uuid NOT NULL,
    created_at             timestamptz NOT NULL,
    finished_at            timestamptz,
    ai_profile_version     integer REFERENCES ai_profiles (version),
    account_id             text NOT NULL,
    subject_ref            text NOT NULL,
    scoring_config_version text NOT NULL,
    fingerprint            bytea NOT NULL CHECK (length(fingerprint) = 32),
    protocol               text NOT NULL CHECK (protocol IN ('notification', 'terminal-event')),
    status                 text NOT NULL,
    degraded               boolean,
    error_code             text,
    result                 text,
    CONSTRAINT runs_idempotency_key UNIQUE (app_id, request_id, account_id),
    CONSTRAINT runs_state CHECK (CASE
        WHEN status IN ('pending', 'running')
            THEN finished_at IS NULL AND result IS NULL AND degraded IS NULL AND error_code IS NULL
        WHEN status = 'completed'
            THEN finished_at IS NOT NULL AND result IS NOT NULL AND degraded IS NOT NULL AND error_code IS NULL
        WHEN status = 'failed'
            THEN finished_at IS NOT NULL AND result IS NULL AND degraded IS NULL AND error_code IS NOT NULL
        ELSE false
    END)
);
CREATE INDEX runs_by_age ON runs (app_id, created_at, id);
CREATE INDEX runs_by_account ON runs (app_id, account_id, created_at);
CREATE INDEX runs_by_subject ON runs (app_id, subject_ref, created_at);
CREATE INDEX runs_live ON runs (app_id, node_id) WHERE finished_at IS NULL;
CREATE INDEX runs_failed ON runs (app_id, created_at, id) WHERE status = 'failed';
CREATE INDEX runs_degraded ON runs (app_id, created_at, id) WHERE degraded;

-- Large and immutable, so kept apart from the row that changes.
CREATE TABLE run_requests (
    run_id uuid NOT NULL PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
    body   text NOT NULL
);

-- The outbox. While an event is leased, due_at is when the lease ends.
CREATE TABLE events (
    id           uuid NOT NULL PRIMARY KEY,
    run_id       uuid NOT NULL UNIQUE REFERENCES runs (id) ON DELETE CASCADE,
    app_id       uuid NOT NULL,
    created_at   timestamptz NOT NULL,
    due_at       timestamptz,
    lease        uuid,
    leased_by    uuid,
    attempts     integer NOT NULL DEFAULT 0 CHECK (attempts >= 0),
    redeliveries integer NOT NULL DEFAULT 0,
    protocol     text NOT NULL CHECK (protocol IN ('notification', 'terminal-event')),
    state        text NOT NULL CHECK (state IN ('pending', 'delivered', 'dead')),
    last_error   text,
    body         text NOT NULL,
    CONSTRAINT events_due CHECK ((state = 'pending') = (due_at IS NOT NULL)),
    CONSTRAINT events_lease CHECK ((lease IS NULL) = (leased_by IS NULL) AND (lease IS NULL OR state = 'pending'))
);
CREATE INDEX events_pending ON events (app_id, protocol, due_at) WHERE state = 'pending';
CREATE INDEX events_dead ON events (id) WHERE state = 'dead';

CREATE TABLE delivery_attempts (
    event_id    uuid NOT NULL REFERENCES events (id) ON DELETE CASCADE,
    started_at  timestamptz NOT NULL,
    redelivery  integer NOT NULL,
    number      integer NOT NULL,
    duration_ms integer NOT NULL,
    http_status integer,
    error       text,
    outcome     text,
    PRIMARY KEY (event_id, started_at)
);

CREATE TABLE admins (
    username      text NOT NULL PRIMARY KEY,
    password_hash text NOT NULL,
    created_at    timestamptz NOT NULL
);

CREATE TABLE admin_sessions (
    token_sha256 bytea NOT NULL PRIMARY KEY CHECK (length(token_sha256) = 32),
    username     text NOT NULL REFERENCES admins (username) ON DELETE CASCADE,
    expires_at   timestamptz NOT NULL
);

-- Logins tried under a name, whether or not an admin has it.
CREATE TABLE admin_login_attempts (
    counter    bytea NOT NULL PRIMARY KEY CHECK (length(counter) = 32),
    attempts   integer NOT NULL CHECK (attempts > 0),
    expires_at timestamptz NOT NULL
);
CREATE INDEX admin_login_attempts_by_age ON admin_login_attempts (expires_at);
