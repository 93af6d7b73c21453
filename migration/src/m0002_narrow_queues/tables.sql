-- Format 1's tables are renamed, copied and dropped. The new tables name their keys, since PostgreSQL leaves the
-- default names with the old ones.
ALTER TABLE runs RENAME TO old_runs;
ALTER TABLE delivery_attempts RENAME TO old_delivery_attempts;

ALTER TABLE apps ADD COLUMN erasure boolean NOT NULL DEFAULT false;
ALTER TABLE admin_sessions ADD COLUMN fixture_result text;

-- Each distinct scoring_config of an account. The id is a hash of the other three columns.
CREATE TABLE rule_sets (
    id         uuid NOT NULL PRIMARY KEY,
    app_id     uuid NOT NULL REFERENCES apps (id),
    account_id text NOT NULL,
    body       text NOT NULL
);

-- What was admitted. A row is never updated.
CREATE TABLE runs (
    id                     uuid NOT NULL CONSTRAINT runs_id PRIMARY KEY,
    app_id                 uuid NOT NULL,
    request_id             uuid NOT NULL,
    rule_set_id            uuid NOT NULL REFERENCES rule_sets (id) DEFERRABLE INITIALLY DEFERRED,
    created_at             timestamptz NOT NULL,
    ai_profile_version     integer CONSTRAINT runs_ai_profile REFERENCES ai_profiles (version),
    account_id             text NOT NULL,
    subject_ref            text NOT NULL,
    scoring_config_version text NOT NULL,
    fingerprint            bytea NOT NULL CONSTRAINT runs_fingerprint CHECK (length(fingerprint) = 32),
    protocol               text NOT NULL,
    priority               text NOT NULL,
    snapshot               text NOT NULL
);

-- The next four tables have no foreign key to runs. One statement writes their rows together, one transaction deletes
-- them together, and checking each row would add a sixth to the database's work.

-- The runs that have not ended. Deleting the row is what allows a result to be inserted.
CREATE TABLE live_runs (
    run_id     uuid NOT NULL PRIMARY KEY,
    app_id     uuid NOT NULL,
    node_id    uuid NOT NULL,
    created_at timestamptz NOT NULL,
    running    boolean NOT NULL
);

-- How each run ended, and the event that says so. A row is never updated. created_at is the run's.
CREATE TABLE results (
    run_id            uuid NOT NULL PRIMARY KEY,
    event_id          uuid NOT NULL,
    app_id            uuid NOT NULL,
    created_at        timestamptz NOT NULL,
    finished_at       timestamptz NOT NULL,
    captured_at       timestamptz,
    prompt_tokens     integer,
    completion_tokens integer,
    degraded          boolean,
    ai_source         text,
    status            text NOT NULL,
    error_code        text,
    reuse_key         bytea,
    event_body        text NOT NULL,
    result            text,
    CONSTRAINT results_state CHECK (CASE status
        WHEN 'completed' THEN result IS NOT NULL AND degraded IS NOT NULL AND error_code IS NULL
        WHEN 'failed' THEN result IS NULL AND degraded IS NULL AND error_code IS NOT NULL
        ELSE false
    END)
);

-- The events that have not been delivered. While an event is leased, due_at is when the lease ends.
CREATE TABLE outbox (
    event_id     uuid NOT NULL PRIMARY KEY,
    run_id       uuid NOT NULL,
    app_id       uuid NOT NULL,
    created_at   timestamptz NOT NULL,
    due_at       timestamptz,
    lease        uuid,
    leased_by    uuid,
    attempts     integer NOT NULL DEFAULT 0,
    redeliveries integer NOT NULL DEFAULT 0,
    account_id   text NOT NULL,
    protocol     text NOT NULL,
    priority     text NOT NULL,
    state        text NOT NULL,
    last_error   text,
    CONSTRAINT outbox_state CHECK (attempts >= 0 AND CASE state
        WHEN 'pending' THEN due_at IS NOT NULL AND (lease IS NULL) = (leased_by IS NULL)
        WHEN 'dead' THEN due_at IS NULL AND lease IS NULL AND leased_by IS NULL
        ELSE false
    END)
);

CREATE TABLE delivery_attempts (
    event_id    uuid NOT NULL,
    started_at  timestamptz NOT NULL,
    redelivery  integer NOT NULL,
    number      integer NOT NULL,
    duration_ms integer NOT NULL,
    http_status integer,
    error       text,
    outcome     text,
    CONSTRAINT delivery_attempts_id PRIMARY KEY (event_id, started_at)
);

-- Sums over runs, which outlive them. day is YYYY-MM-DD in UTC, and version 0 means that no profile was active.
CREATE TABLE usage_totals (
    app_id             uuid NOT NULL REFERENCES apps (id) ON DELETE CASCADE,
    day                text NOT NULL,
    account_id         text NOT NULL,
    ai_profile_version integer NOT NULL,
    runs               bigint NOT NULL,
    hybrid             bigint NOT NULL,
    reused             bigint NOT NULL,
    fallbacks          bigint NOT NULL,
    prompt_tokens      bigint NOT NULL,
    completion_tokens  bigint NOT NULL,
    PRIMARY KEY (app_id, day, account_id, ai_profile_version)
);

-- An app's runs that were created before counted_until are in usage_totals.
CREATE TABLE usage_cursors (
    app_id        uuid NOT NULL PRIMARY KEY REFERENCES apps (id) ON DELETE CASCADE,
    counted_until timestamptz NOT NULL
);

-- One row, which the readiness check rewrites to learn whether the database takes writes.
CREATE TABLE write_probe (
    id      integer NOT NULL PRIMARY KEY,
    padding bytea NOT NULL
);
