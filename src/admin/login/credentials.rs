//! Checking a login's name and password, within the limit on attempts.

use entities::{
    Store,
    admins::{
        self, Username,
        attempts::{self, AttemptKey, Attempts},
        sessions::Login,
    },
};
use tracing::warn;

use super::{
    PasswordChecker,
    error::LoginError,
    throttle::{self, ATTEMPT_WINDOW, DeviceToken},
};
use crate::admin::{error::PageError, form::Form, passwords::Password};

/// An unknown name goes through the same steps as an admin's, so that the answer does not reveal which it is.
pub async fn check(
    store: &Store,
    checker: &PasswordChecker,
    form: &Form,
    device_cookie: Option<String>,
) -> Result<Result<Login, LoginError>, PageError> {
    let Ok(username) = form.text("username").parse() else { return Ok(Err(LoginError::Wrong)) };
    let stored = admins::password_hash(store, &username).await?;
    let device =
        device_cookie.zip(stored.as_ref()).and_then(|(cookie, hash)| DeviceToken::check(&cookie, hash));
    let attempt_key =
        device.as_ref().map_or_else(|| AttemptKey::of_name(&username), DeviceToken::attempt_key);

    // This first check only reads, so that a flood of refused attempts costs no commit.
    let next =
        attempts::find(store, attempt_key).await?.map(|past| Attempts { count: past.count + 1, ..past });
    if let Some(wait) = next.and_then(|next| throttle::wait(next, store.now())) {
        return Ok(Err(LoginError::Throttled(wait)));
    }
    let Some(permit) = checker.acquire(device.is_some()).await else { return Ok(Err(LoginError::QueueFull)) };
    // The attempt is counted before its password is checked, so that sending many at once gains nothing.
    if let Some(wait) =
        throttle::wait(attempts::count(store, attempt_key, ATTEMPT_WINDOW).await?, store.now())
    {
        return Ok(Err(LoginError::Throttled(wait)));
    }
    let is_right = permit.check(Password::offered(form.text("password")), stored.clone()).await?;
    Ok(match stored {
        Some(password) if is_right => Ok(Login { username, password, attempt_key }),
        Some(_) => {
            // This is not awaited, because its time would reveal that the name is an admin's.
            actix::spawn(audit_failure(store.clone(), username));
            Err(LoginError::Wrong)
        }
        None => Err(LoginError::Wrong),
    })
}

async fn audit_failure(store: Store, admin: Username) {
    warn!(%admin, "wrong password for an admin");
    if let Err(error) = attempts::audit_failure(&store, &admin).await {
        warn!(%error, "cannot audit a failed login");
    }
}
