//! A scriptable HTTP server that records what it is sent.

use std::{
    collections::VecDeque,
    net::{SocketAddr, TcpListener},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use actix_web::{App, HttpRequest, HttpResponse, HttpServer, rt::System, web};
use parking_lot::Mutex;
use tokio::sync::{oneshot, watch};

use super::{Answer, Call};
use crate::eventually;

const BODY_LIMIT: usize = 16 * 1024 * 1024;

type Responder = Box<dyn FnMut(&Call) -> Answer + Send>;

/// Runs on a thread of its own, so it serves under any runtime, and while the test blocks.
pub struct MockServer {
    address: SocketAddr,
    state: Arc<State>,
    _stop_on_drop: oneshot::Sender<()>,
}

struct State {
    calls: Mutex<Vec<Call>>,
    queued: Mutex<VecDeque<Answer>>,
    responder: Mutex<Responder>,
    held: watch::Sender<bool>,
    open: AtomicUsize,
    most_open: AtomicUsize,
}

impl MockServer {
    pub fn start(responder: impl FnMut(&Call) -> Answer + Send + 'static) -> Self {
        let socket = TcpListener::bind("127.0.0.1:0").expect("a free port");
        let address = socket.local_addr().expect("a bound socket");
        let state = Arc::new(State {
            calls: Mutex::default(),
            queued: Mutex::default(),
            responder: Mutex::new(Box::new(responder)),
            held: watch::Sender::new(false),
            open: AtomicUsize::new(0),
            most_open: AtomicUsize::new(0),
        });
        let (stop, stopped) = oneshot::channel();
        let data = web::Data::from(state.clone());
        std::thread::spawn(move || System::new().block_on(serve(socket, data, stopped)));
        Self { address, state, _stop_on_drop: stop }
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Returns `http://127.0.0.1:PORT`
    pub fn origin(&self) -> String {
        format!("http://{}", self.address)
    }

    /// Uses this answer for every call from now on.
    pub fn answer(&self, answer: Answer) {
        self.answer_with(move |_| answer.clone());
    }

    pub fn answer_with(&self, responder: impl FnMut(&Call) -> Answer + Send + 'static) {
        *self.state.responder.lock() = Box::new(responder);
    }

    /// Queues an answer for one call, ahead of the usual one.
    pub fn answer_once(&self, answer: Answer) {
        self.state.queued.lock().push_back(answer);
    }

    /// Records calls, but keeps them open until [`Self::release`]. Their answers are chosen then.
    pub fn hold(&self) {
        self.state.held.send_replace(true);
    }

    pub fn release(&self) {
        self.state.held.send_replace(false);
    }

    pub fn calls(&self) -> Vec<Call> {
        self.state.calls.lock().clone()
    }

    /// Returns the calls so far, and forgets them.
    pub fn take_calls(&self) -> Vec<Call> {
        std::mem::take(&mut self.state.calls.lock())
    }

    pub fn calls_where(&self, wanted: impl Fn(&Call) -> bool) -> Vec<Call> {
        self.state.calls.lock().iter().filter(|call| wanted(call)).cloned().collect()
    }

    pub fn call_count(&self) -> usize {
        self.state.calls.lock().len()
    }

    /// Waits for at least `count` calls, and returns all so far.
    pub async fn wait_for_calls(&self, count: usize) -> Vec<Call> {
        eventually(&format!("the mock has had {count} calls"), async || self.call_count() >= count).await;
        self.calls()
    }

    /// Calls that are neither answered nor given up by their client.
    pub fn open_calls(&self) -> usize {
        self.state.open.load(Ordering::SeqCst)
    }

    /// The highest that [`Self::open_calls`] has been.
    pub fn most_open_calls(&self) -> usize {
        self.state.most_open.load(Ordering::SeqCst)
    }
}

async fn serve(socket: TcpListener, state: web::Data<State>, stopped: oneshot::Receiver<()>) {
    let app = move || {
        App::new()
            .app_data(state.clone())
            .app_data(web::PayloadConfig::new(BODY_LIMIT))
            .default_service(web::to(respond))
    };
    HttpServer::new(app)
        .workers(1)
        .h1_allow_half_closed(false)
        // On a busy machine, a timeout of the mock's would look like a fault of the product's.
        .keep_alive(crate::WAIT_TIMEOUT * 10)
        .client_request_timeout(crate::WAIT_TIMEOUT)
        .shutdown_timeout(0)
        .shutdown_signal(async move { drop(stopped.await) })
        .listen(socket)
        .expect("a listening socket")
        .run()
        .await
        .expect("a running mock");
}

async fn respond(request: HttpRequest, body: web::Bytes, state: web::Data<State>) -> HttpResponse {
    let _open = OpenCall::count(&state);
    let call = Call::new(&request, &body);
    let mut held = state.held.subscribe();
    let answer = {
        // A test that sees this call may script the next one at once, so choose before it can.
        let mut calls = state.calls.lock();
        calls.push(call.clone());
        (!*held.borrow()).then(|| state.choose(&call))
    };
    match answer {
        Some(answer) => answer.send().await,
        None => {
            let _ = held.wait_for(|held| !held).await;
            state.choose(&call).send().await
        }
    }
}

impl State {
    fn choose(&self, call: &Call) -> Answer {
        let queued = self.queued.lock().pop_front();
        queued.unwrap_or_else(|| self.responder.lock()(call))
    }
}

struct OpenCall<'a>(&'a State);

impl<'a> OpenCall<'a> {
    fn count(state: &'a State) -> Self {
        state.most_open.fetch_max(state.open.fetch_add(1, Ordering::SeqCst) + 1, Ordering::SeqCst);
        Self(state)
    }
}

impl Drop for OpenCall<'_> {
    fn drop(&mut self) {
        self.0.open.fetch_sub(1, Ordering::SeqCst);
    }
}
