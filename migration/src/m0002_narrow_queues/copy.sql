INSERT INTO live_runs (run_id, app_id, node_id, created_at, running)
SELECT id, app_id, node_id, created_at, status = 'running' FROM old_runs WHERE finished_at IS NULL;

INSERT INTO outbox (event_id, run_id, app_id, created_at, due_at, lease, leased_by, attempts, redeliveries,
    account_id, protocol, priority, state, last_error)
SELECT events.id, run_id, events.app_id, events.created_at, due_at, lease, leased_by, attempts, redeliveries,
    account_id, events.protocol, 'normal', state, last_error
FROM events JOIN old_runs ON old_runs.id = run_id WHERE state <> 'delivered';

INSERT INTO delivery_attempts (event_id, started_at, redelivery, number, duration_ms, http_status, error, outcome)
SELECT event_id, started_at, redelivery, number, duration_ms, http_status, error, outcome FROM old_delivery_attempts;

DROP TABLE old_delivery_attempts;
DROP TABLE events;
DROP TABLE run_requests;
DROP TABLE old_runs;
