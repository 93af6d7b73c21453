//! Contacts are now masked by default. A profile never changes, so an active one that does not mask is succeeded by a
//! copy that does. The audit log gets the entries that `create-ai-profile --activate` would write.

use sea_orm::DbBackend;

pub fn sql(backend: DbBackend) -> String {
    let (lock, new_id, now, masking_options) = match backend {
        DbBackend::Postgres => (
            "LOCK TABLE ai_profiles IN SHARE ROW EXCLUSIVE MODE;",
            "gen_random_uuid()",
            "clock_timestamp()",
            r#"(options::jsonb || '{"mask_contacts": true}')::text"#,
        ),
        _ => (
            "",
            "randomblob(16)",
            "strftime('%Y-%m-%dT%H:%M:%f+00:00')",
            "json_set(options, '$.mask_contacts', json('true'))",
        ),
    };
    // Both releases wrote the options as compact JSON, and no other author has the name `migration`.
    format!(
        r#"{lock}
        INSERT INTO ai_profiles (version, provider, model, base_url, timeout_ms, options, active, created_at, created_by)
        SELECT (SELECT max(version) + 1 FROM ai_profiles), provider, model, base_url, timeout_ms, {masking_options},
            false, {now}, 'migration'
        FROM ai_profiles WHERE active AND options NOT LIKE '%"mask_contacts":true%';

        INSERT INTO audit_log (id, at, author, action, subject, detail)
        SELECT {new_id}, {now}, created_by, 'ai_profile_created', CAST(version AS text), '{{}}'
        FROM ai_profiles WHERE created_by = 'migration';

        INSERT INTO audit_log (id, at, author, action, subject, detail)
        SELECT {new_id}, {now}, created_by, 'ai_profile_activated', CAST(version AS text),
            '{{"previous":' || (SELECT CAST(version AS text) FROM ai_profiles WHERE active) || '}}'
        FROM ai_profiles WHERE created_by = 'migration';

        UPDATE ai_profiles SET active = false
        WHERE active AND EXISTS (SELECT 1 FROM ai_profiles WHERE created_by = 'migration');
        UPDATE ai_profiles SET active = true WHERE created_by = 'migration'"#
    )
}
