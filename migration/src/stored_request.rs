//! How format 2 stores a request: its snapshot with the run, and its rule set once for all the runs that use it.

use sea_orm_migration::sea_orm::prelude::Uuid;
use sha2::{Digest, Sha256};

/// The two large members of a request in canonical form, as JSON text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct StoredRequest<'a> {
    pub snapshot: &'a str,
    pub rule_set: &'a str,
}

impl<'a> StoredRequest<'a> {
    /// Returns `None` if the text is not in canonical form.
    ///
    /// A search is enough. Inside a string every quote is escaped, so only a key can match. A lead's profile may use
    /// either name as a key, but it comes after the first `snapshot` and before the last `scoring_config`.
    pub fn split(canonical: &'a str) -> Option<Self> {
        let (_, members) = canonical.strip_suffix('}')?.split_once(r#","snapshot":"#)?;
        let (snapshot, rule_set) = members.rsplit_once(r#","scoring_config":"#)?;
        Some(Self { snapshot, rule_set })
    }
}

/// A hash of the owner and the content, so that a run can name its rule set without looking it up first.
pub fn rule_set_id(app_id: Uuid, account_id: &str, rule_set: &str) -> Uuid {
    // An account id never contains U+0000, so that byte marks its end.
    let hash = Sha256::new().chain_update(app_id).chain_update(account_id).chain_update([0]);
    let hash = hash.chain_update(rule_set).finalize();
    Uuid::from_bytes(std::array::from_fn(|index| hash[index]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_names_may_occur_in_ids_profiles_and_rules() {
        let snapshot = r#"{"lead_profile":{"a":1,"scoring_config":{},"snapshot":2}}"#;
        let rule_set =
            r#"{"rules":[{"description":",\"scoring_config\":","value":["a,","scoring_config"]}]}"#;
        let canonical =
            format!(r#"{{"account_id":",\"snapshot\":","snapshot":{snapshot},"scoring_config":{rule_set}}}"#);

        assert!(StoredRequest::split(&canonical) == Some(StoredRequest { snapshot, rule_set }));
        assert!(StoredRequest::split("{}").is_none());
    }

    #[test]
    fn accounts_share_no_rule_set() {
        let id = |app, account, rule_set| rule_set_id(Uuid::from_u128(app), account, rule_set);
        assert_eq!(id(1, "42", "{}"), id(1, "42", "{}"));
        for other in [id(2, "42", "{}"), id(1, "43", "{}"), id(1, "4", "2{}"), id(1, "42", "[]")] {
            assert_ne!(other, id(1, "42", "{}"));
        }
    }
}
