-- A study learns rules from one account's leads and their outcomes. A deleted study keeps its row, which no caller
-- sees, until its leads are gone. stored_bytes counts the leads that are still in study_leads.
CREATE TABLE studies (
    id                uuid NOT NULL PRIMARY KEY,
    app_id            uuid NOT NULL REFERENCES apps (id) ON DELETE CASCADE,
    request_id        uuid NOT NULL,
    created_at        timestamptz NOT NULL,
    started_at        timestamptz,
    leased_at         timestamptz,
    finished_at       timestamptz,
    lease             uuid,
    leased_by         uuid,
    stored_bytes      bigint NOT NULL,
    lead_count        integer NOT NULL,
    attempts          integer NOT NULL,
    judge_after_hours integer NOT NULL,
    account_id        text NOT NULL,
    status            text NOT NULL,
    error_code        text,
    fingerprint       bytea NOT NULL,
    scoring_config    text,
    findings          text,
    CONSTRAINT studies_state CHECK ((status = 'running') = (lease IS NOT NULL) AND CASE status
        WHEN 'open' THEN started_at IS NULL AND finished_at IS NULL
        WHEN 'pending' THEN started_at IS NOT NULL AND finished_at IS NULL
        WHEN 'running' THEN started_at IS NOT NULL AND finished_at IS NULL AND leased_by IS NOT NULL
        WHEN 'completed' THEN finished_at IS NOT NULL AND findings IS NOT NULL
        WHEN 'failed' THEN finished_at IS NOT NULL AND error_code IS NOT NULL
        WHEN 'deleted' THEN finished_at IS NOT NULL AND findings IS NULL
        ELSE false
    END)
);

CREATE UNIQUE INDEX studies_idempotency_key ON studies (app_id, request_id, account_id) WHERE status <> 'deleted';
CREATE INDEX studies_by_status ON studies (status, finished_at);
CREATE INDEX studies_by_app ON studies (app_id, leased_at);
CREATE INDEX studies_by_account ON studies (app_id, account_id, leased_at);
CREATE INDEX studies_with_leads ON studies (finished_at) WHERE stored_bytes > 0;

-- The uploaded leads of a study that has not ended. body is the lead as JSON, and bytes is its length.
CREATE TABLE study_leads (
    study_id     uuid NOT NULL REFERENCES studies (id) ON DELETE CASCADE,
    bytes        integer NOT NULL,
    has_snapshot boolean NOT NULL,
    subject_ref  text NOT NULL,
    body         text NOT NULL,
    PRIMARY KEY (study_id, subject_ref)
);
