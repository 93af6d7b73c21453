use actix::Addr;
use entities::{app_key::AppKey, apps::Change};

use super::*;
use crate::{
    capacity::MemoryPermits,
    testing::{AUTHOR, Fixture},
};

async fn ask(gatekeeper: &Addr<Gatekeeper>, key: &AppKey) -> Result<Caller, AuthError> {
    gatekeeper
        .send(Authenticate { key: key.hash(), _memory: MemoryPermits::default().take(None).unwrap() })
        .await
        .unwrap()
}

#[actix::test]
async fn keys_that_share_a_round_trip_get_their_own_answers() {
    let fixture = Fixture::new().await;
    let gatekeeper = fixture.supervise(Gatekeeper::new(fixture.store.clone()));
    let stranger = AppKey::from_random([0; 32]);

    let (known, unknown) = tokio::join!(ask(&gatekeeper, &fixture.key), ask(&gatekeeper, &stranger));

    assert_eq!(known.unwrap().app_id, fixture.app);
    assert_eq!(unknown.unwrap_err(), AuthError::Unauthorized);
}

#[actix::test]
async fn each_change_counts_from_the_next_look_up() {
    let fixture = Fixture::new().await;
    let gatekeeper = fixture.supervise(Gatekeeper::new(fixture.store.clone()));
    assert_eq!(ask(&gatekeeper, &fixture.key).await.unwrap().active_profile, None);

    for version in [1, 2] {
        profiles::create(&fixture.store, &AUTHOR, &fixture.profile().spec, true).await.unwrap();
        assert_eq!(ask(&gatekeeper, &fixture.key).await.unwrap().active_profile.unwrap().version, version);
    }
    for (change, code) in
        [(Change::SetLeadScoring(false), AuthError::Forbidden), (Change::Revoke, AuthError::Unauthorized)]
    {
        apps::change(&fixture.store, &AUTHOR, fixture.app, change).await.unwrap();
        assert_eq!(ask(&gatekeeper, &fixture.key).await.unwrap_err(), code);
    }
}

#[actix::test]
async fn a_broken_profile_locks_nobody_out() {
    let fixture = Fixture::new().await;
    profiles::create(&fixture.store, &AUTHOR, &fixture.profile().spec, true).await.unwrap();
    fixture.database.execute("UPDATE ai_profiles SET options = 'not JSON'").await;

    let gatekeeper = fixture.supervise(Gatekeeper::new(fixture.store.clone()));

    assert_eq!(ask(&gatekeeper, &fixture.key).await.unwrap().active_profile, None);
}

#[actix::test]
async fn a_panic_fails_no_look_up_that_is_under_way() {
    let fixture = Fixture::new().await;
    let gatekeeper = fixture.supervise(Gatekeeper::new(fixture.store.clone()));

    let (under_way, ()) = tokio::join!(biased; ask(&gatekeeper, &fixture.key), async {
        // Once this is answered, the first look-up is with the database.
        gatekeeper.send(crate::supervisor::Ping).await.unwrap();
        let message = Authenticate { key: fixture.key.hash(), _memory: MemoryPermits::default().take(None).unwrap() };
        let second = async { gatekeeper.send(message).await };
        fixture.crash_at("gatekeeper.authenticate", &gatekeeper, second).await.unwrap_err();
    });

    assert_eq!(under_way.unwrap().app_id, fixture.app);
    assert_eq!(ask(&gatekeeper, &fixture.key).await.unwrap().app_id, fixture.app);
}
