//! The rule sets that accounts have sent lately, compiled, so that each run need not parse its rules again.
//!
//! The HTTP workers share it. Retention empties it regularly, so an erased account's rules do not stay in memory.

use std::{collections::HashMap, sync::Arc, time::Duration};

use domain::{
    request::{Canonical, CompiledRules, FieldError, Outline, ScoringRequest},
    values::ids::{AccountId, AppId},
};
use parking_lot::Mutex;

/// How often the cache is emptied.
pub(crate) const MAX_AGE: Duration = Duration::from_secs(55);
const MAX_BYTES: usize = 16 << 20;
/// Caps for each account, so that one account cannot fill the cache.
const MAX_ACCOUNT_BYTES: usize = MAX_BYTES / 16;
const MAX_PER_ACCOUNT: usize = 4;
/// What an entry costs beside its rules.
const ENTRY_BYTES: usize = 1 << 10;

#[derive(Clone, Default)]
pub struct RuleCache(Arc<Mutex<Contents>>);

#[derive(Default)]
struct Contents {
    /// Each account's oldest entry is its first.
    by_account: HashMap<(AppId, AccountId), Vec<CachedRules>>,
    bytes: usize,
}

struct CachedRules {
    rules: Arc<CompiledRules>,
    bytes: usize,
}

impl RuleCache {
    /// Parses the body of a run that `app` has posted.
    pub fn parse(&self, app: AppId, body: &[u8]) -> Result<(ScoringRequest, Canonical), Vec<FieldError>> {
        if let Some(parsed) = self.parse_valid(app, body) {
            return Ok(parsed);
        }
        let request = ScoringRequest::parse(body)?;
        let canonical = request.canonical();
        Ok((request, canonical))
    }

    fn parse_valid(&self, app: AppId, body: &[u8]) -> Option<(ScoringRequest, Canonical)> {
        let outline = Outline::of(body)?;
        let owner = (app, outline.account_id().parse().ok()?);
        let known = self.0.lock().find(&owner, &outline);
        if let Some(rules) = known {
            return outline.parse_with(&rules);
        }
        let rules = Arc::new(outline.compile_rules()?);
        let parsed = outline.parse_with(&rules)?;
        let entry = CachedRules { bytes: ENTRY_BYTES + rules.footprint(), rules };
        self.0.lock().insert(owner, entry);
        Some(parsed)
    }

    pub(crate) fn clear(&self) {
        // The entries are freed after the lock is released, so that no request waits for it.
        let _entries = std::mem::take(&mut *self.0.lock());
    }
}

impl Contents {
    fn find(&self, owner: &(AppId, AccountId), outline: &Outline) -> Option<Arc<CompiledRules>> {
        let found = self.by_account.get(owner)?.iter().find(|entry| outline.has_rules(&entry.rules))?;
        Some(found.rules.clone())
    }

    /// Does nothing if the entry does not fit. Its runs then compile their rules each time.
    fn insert(&mut self, owner: (AppId, AccountId), new: CachedRules) {
        if new.bytes > MAX_ACCOUNT_BYTES || self.bytes + new.bytes > MAX_BYTES {
            return;
        }
        self.bytes += new.bytes;
        let own = self.by_account.entry(owner).or_default();
        own.push(new);
        while own.len() > MAX_PER_ACCOUNT || own.iter().map(|it| it.bytes).sum::<usize>() > MAX_ACCOUNT_BYTES
        {
            self.bytes -= own.remove(0).bytes;
        }
    }
}

#[cfg(test)]
mod tests {
    use domain::rules::ScoringConfig;
    use kit::Request;
    use uuid::Uuid;

    use super::*;

    fn config(cache: &RuleCache, app: u128, request: &Request) -> Arc<ScoringConfig> {
        cache.parse(AppId(Uuid::from_u128(app)), request.body().as_bytes()).unwrap().0.scoring_config
    }

    #[test]
    fn rules_are_shared_only_by_one_accounts_runs_and_only_until_it_is_emptied() {
        let cache = RuleCache::default();
        let first = config(&cache, 1, &Request::ai());
        let is_shared = |app, request: Request| Arc::ptr_eq(&first, &config(&cache, app, &request));

        assert!(!is_shared(2, Request::ai()));
        assert!(!is_shared(1, Request::ai().account("43")));
        assert!(!is_shared(1, Request::ai().with("/scoring_config/rules/0/points", 11)));
        assert!(is_shared(1, Request::ai().subject("L-2")));
        cache.clear();
        assert!(!is_shared(1, Request::ai()));
    }

    #[test]
    fn an_account_displaces_only_its_own_rules_and_all_together_stay_within_the_limit() {
        let cache = RuleCache::default();
        let quiet = config(&cache, 1, &Request::ai());

        for version in 0..100 {
            config(&cache, 1, &Request::ai().account("busy").with("/scoring_config/version", version));
        }
        assert_eq!(cache.0.lock().by_account.values().map(Vec::len).sum::<usize>(), 1 + MAX_PER_ACCOUNT);

        let large = Request::ai().with("/scoring_config/rules/2/value", "a".repeat(100_000));
        (0..70).for_each(|account| drop(config(&cache, 1, &large.clone().account(&account.to_string()))));
        assert!((MAX_BYTES - MAX_ACCOUNT_BYTES..=MAX_BYTES).contains(&cache.0.lock().bytes));
        assert!(Arc::ptr_eq(&quiet, &config(&cache, 1, &Request::ai())));
    }
}
