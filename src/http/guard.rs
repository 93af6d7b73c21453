//! actix-web answers a handler's panic by dropping the connection. This gives a 500 instead.

use std::panic::AssertUnwindSafe;

use actix_web::{
    Error,
    body::MessageBody,
    dev::{ServiceRequest, ServiceResponse},
    middleware::Next,
};
use futures_util::FutureExt;

use super::problem::{ErrorCode, Refusal};

pub async fn survive_panics<B: MessageBody>(
    request: ServiceRequest,
    next: Next<B>,
) -> Result<ServiceResponse<B>, Error> {
    let reply = AssertUnwindSafe(async { next.call(request).await }).catch_unwind().await;
    reply.unwrap_or_else(|_| Err(Refusal::from(ErrorCode::InternalError).into()))
}

#[cfg(test)]
mod tests {
    use actix_web::{App, middleware::from_fn, test, web};

    use super::*;

    #[actix_web::test]
    async fn a_panic_is_a_500() {
        async fn broken() -> String {
            panic!("a test asked for it")
        }
        let app =
            test::init_service(App::new().default_service(web::to(broken)).wrap(from_fn(survive_panics)))
                .await;
        let error =
            test::try_call_service(&app, test::TestRequest::default().to_request()).await.unwrap_err();
        assert_eq!(error.error_response().status(), 500);
    }
}
