//! Closing the connection of a request whose body we did not read to its end.
//!
//! actix-web does that by itself, except for a chunked body that the handler has dropped. That one it drains, with no
//! deadline, so a client could keep the connection and its read buffer for ever. Here the connection keeps the body.

use std::{cell::RefCell, rc::Rc};

use actix_web::{
    Error, HttpMessage,
    body::MessageBody,
    dev::{Payload, ServiceRequest, ServiceResponse},
    http::header::TRANSFER_ENCODING,
    middleware::Next,
};
use futures_util::{StreamExt, stream::poll_fn};

/// The body of a connection's latest chunked request.
pub struct LastBody(Rc<RefCell<Payload>>);

impl Default for LastBody {
    fn default() -> Self {
        Self(Rc::new(RefCell::new(Payload::None)))
    }
}

pub async fn keep_chunked_body<B: MessageBody>(
    mut request: ServiceRequest,
    next: Next<B>,
) -> Result<ServiceResponse<B>, Error> {
    if request.headers().contains_key(TRANSFER_ENCODING)
        && let Some(kept) = request.conn_data().map(|LastBody(kept)| kept.clone())
    {
        kept.replace(request.take_payload());
        let lent = poll_fn(move |context| kept.borrow_mut().poll_next_unpin(context));
        request.set_payload(Payload::Stream { payload: Box::pin(lent) });
    }
    next.call(request).await
}
