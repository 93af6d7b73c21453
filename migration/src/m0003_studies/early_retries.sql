-- An event that waits for a retry may be sent early: once, and not before the time that its receiver asked for.
ALTER TABLE outbox ADD COLUMN brought_forward boolean NOT NULL DEFAULT false;
ALTER TABLE outbox ADD COLUMN not_before timestamptz;
CREATE INDEX outbox_retries ON outbox (app_id, due_at) WHERE attempts > 0 AND NOT brought_forward;
