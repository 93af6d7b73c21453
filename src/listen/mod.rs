//! A webhook receiver for development. This file is its HTTP server, and [`Inbox`] makes the decisions.

pub mod command;
pub mod inbox;

use std::{io, net::TcpListener, time::SystemTime};

use actix_web::{App, HttpRequest, HttpResponse, HttpServer, dev::Server, http::StatusCode, web};
use domain::{
    verify::{MAX_BODY_BYTES, Rejection},
    webhook::Protocol,
};
use parking_lot::Mutex;

use self::inbox::{Decision, Inbox};

const PROTOCOLS: [Protocol; 2] = [Protocol::Notification, Protocol::TerminalEvent];

struct Receiver {
    inbox: Mutex<Inbox>,
    report: Box<dyn Fn(Decision) + Send + Sync>,
}

/// Serves each protocol at its [`inbox::path`] while the returned server is polled, and calls `report` with each
/// decision before answering. The caller handles signals.
pub fn start(
    listener: TcpListener,
    inbox: Inbox,
    report: impl Fn(Decision) + Send + Sync + 'static,
) -> io::Result<Server> {
    let receiver = web::Data::new(Receiver { inbox: Mutex::new(inbox), report: Box::new(report) });
    let app = move || {
        PROTOCOLS.into_iter().fold(App::new().app_data(receiver.clone()), |app, protocol| {
            let handler = move |receiver, request, payload| receive(protocol, receiver, request, payload);
            app.service(web::resource(inbox::path(protocol)).post(handler))
        })
    };
    Ok(HttpServer::new(app).workers(1).disable_signals().shutdown_timeout(1).listen(listener)?.run())
}

async fn receive(
    protocol: Protocol,
    receiver: web::Data<Receiver>,
    request: HttpRequest,
    payload: web::Payload,
) -> actix_web::Result<HttpResponse> {
    let header = |name: &str| request.headers().get(name)?.to_str().ok();
    let decision = match payload.to_bytes_limited(MAX_BODY_BYTES).await {
        Ok(body) => receiver.inbox.lock().receive(protocol, header, &body?, SystemTime::now()),
        Err(_) => Decision { protocol, event: None, outcome: Err(Rejection::TooLarge.into()) },
    };
    (receiver.report)(decision);
    let (status, body) = decision.reply();
    Ok(HttpResponse::build(StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR))
        .json(body))
}
