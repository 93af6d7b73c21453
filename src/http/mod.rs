//! The HTTP servers and their routes. A handler parses the request, calls the node or the store, and writes the reply.

mod body;
mod call;
pub mod erasure;
mod explanation;
pub mod guard;
pub mod listing;
pub mod parameters;
mod probes;
pub mod problem;
mod reply;
mod runs;
pub mod studies;
pub mod trace;
mod unread;
pub mod usage;
pub mod vkey;

use std::{
    io, net::TcpListener, num::NonZero, sync::LazyLock, thread::available_parallelism, time::Duration,
};

use actix_web::{
    App, HttpServer, Resource, Responder, Route,
    dev::Server,
    http::{Method, header},
    middleware::from_fn,
    web::{self, Data, ServiceConfig},
};
use actors::Node;

use self::problem::{ErrorCode, Refusal};
use crate::{
    admin::{self, AdminState},
    allocator,
};

const HEADER_TIMEOUT: Duration = Duration::from_secs(5);
const LAST_REPLIES_SECS: u64 = 2;

static OPENAPI: LazyLock<serde_json::Value> = LazyLock::new(crate::contracts::openapi);

/// How many clients may be connected, and for how long when idle.
pub struct ConnectionLimits {
    pub max_connections: usize,
    pub keep_alive: Duration,
}

pub fn api_server(listener: TcpListener, node: Data<Node>, limits: ConnectionLimits) -> io::Result<Server> {
    let workers = available_parallelism().map_or(1, NonZero::get);
    let admin_state = Data::new(AdminState::default());
    allocator::return_freed_memory();
    let app = move || {
        // This runs once on each worker's thread.
        allocator::return_freed_memory();
        App::new()
            .app_data(node.clone())
            .configure(routes)
            .service(admin::pages(admin_state.clone()))
            .default_service(web::to(async || Err::<String, _>(Refusal::from(ErrorCode::NotFound))))
            .wrap(from_fn(guard::survive_panics))
            .wrap(from_fn(unread::keep_chunked_body))
            .wrap(from_fn(trace::identify_request))
            // The last to be added is the first to run.
            .wrap(from_fn(vkey::take_from_headers))
    };
    Ok(HttpServer::new(app)
        .on_connect(|_, connection| {
            connection.insert(vkey::PoolSweep);
            connection.insert(unread::LastBody::default());
        })
        .workers(workers)
        .max_connections(limits.max_connections.div_ceil(workers))
        // Large bodies are parsed and scored on these threads. One per worker limits the memory that this takes.
        .worker_max_blocking_threads(1)
        .client_request_timeout(HEADER_TIMEOUT)
        .keep_alive(limits.keep_alive)
        .tcp_nodelay(true)
        .shutdown_timeout(LAST_REPLIES_SECS)
        .disable_signals()
        .listen(listener)?
        .run())
}

pub fn metrics_server(listener: TcpListener, node: Data<Node>) -> io::Result<Server> {
    let app = move || {
        App::new()
            .app_data(node.clone())
            .route("/metrics", web::get().to(probes::metrics))
            .wrap(from_fn(trace::identify_request))
    };
    Ok(HttpServer::new(app).workers(1).shutdown_timeout(0).disable_signals().listen(listener)?.run())
}

fn routes(config: &mut ServiceConfig) {
    let get = |route: Route| (Method::GET, route);
    let post = |route: Route| (Method::POST, route);
    config
        .service(resource(
            "/v1/lead-scoring/runs",
            [post(web::to(runs::create)), get(web::to(listing::list))],
        ))
        .service(resource("/v1/lead-scoring/runs/{run_id}", [get(web::to(runs::show))]))
        .service(resource("/v1/lead-scoring/runs/{run_id}/explanation", [get(web::to(explanation::show))]))
        .service(resource("/v1/lead-scoring/erasures", [post(web::to(erasure::create))]))
        .service(resource("/v1/lead-scoring/usage", [get(web::to(usage::list))]))
        .service(resource("/v1/lead-scoring/preview", [post(web::to(runs::preview))]))
        .service(resource("/v1/lead-scoring/studies", [post(web::to(studies::create))]))
        .service(resource(
            "/v1/lead-scoring/studies/{study_id}",
            [get(web::to(studies::show)), (Method::DELETE, web::to(studies::delete))],
        ))
        .service(resource("/v1/lead-scoring/studies/{study_id}/leads", [post(web::to(studies::add_leads))]))
        .service(resource("/v1/lead-scoring/studies/{study_id}/start", [post(web::to(studies::start))]))
        .service(resource("/v1/lead-scoring/studies/{study_id}/report", [get(web::to(studies::report))]))
        .service(resource("/openapi.json", [get(web::to(async || web::Json(&*OPENAPI)))]))
        .service(resource(
            "/healthz",
            [get(web::to(probes::health)), (Method::HEAD, web::to(probes::health))],
        ))
        .service(resource("/readyz", [get(web::to(probes::ready)), (Method::HEAD, web::to(probes::ready))]));
}

/// Serves `routes` at `path`, and answers any other method with a 405 in problem JSON.
fn resource<const N: usize>(path: &str, routes: [(Method, Route); N]) -> Resource {
    let allowed = routes.each_ref().map(|(method, _)| method.as_str()).join(", ");
    let refuse = move || {
        let reply = Refusal::from(ErrorCode::MethodNotAllowed).reply().customize();
        std::future::ready(reply.insert_header((header::ALLOW, allowed.clone())))
    };
    let resource = web::resource(path).default_service(web::to(refuse));
    routes.into_iter().fold(resource, |resource, (method, route)| resource.route(route.method(method)))
}
