DROP TABLE delivery_attempts;
DROP TABLE events;
DROP TABLE run_requests;
DROP TABLE runs;
DROP TABLE nodes;
DROP TABLE audit_log;
DROP TABLE ai_profiles;
DROP TABLE apps;
