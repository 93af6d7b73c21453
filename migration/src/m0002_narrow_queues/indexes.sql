CREATE UNIQUE INDEX runs_idempotency_key ON runs (app_id, request_id, account_id);
CREATE INDEX runs_by_age ON runs (app_id, created_at);
CREATE INDEX runs_by_account ON runs (app_id, account_id, created_at);
CREATE INDEX runs_by_subject ON runs (app_id, subject_ref, created_at);
CREATE INDEX runs_by_rule_set ON runs (rule_set_id);

CREATE UNIQUE INDEX results_by_event ON results (event_id);
CREATE INDEX results_failed ON results (app_id, created_at, run_id) WHERE status = 'failed';
CREATE INDEX results_recently_failed ON results (finished_at) WHERE error_code IS NOT NULL;
CREATE INDEX results_degraded ON results (app_id, created_at, run_id) WHERE degraded;
CREATE INDEX results_reusable ON results (reuse_key, captured_at) WHERE reuse_key IS NOT NULL;

-- One queue for each account and priority.
CREATE INDEX outbox_queues ON outbox (app_id, protocol, account_id, priority, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX outbox_dead ON outbox (event_id) WHERE state = 'dead';
