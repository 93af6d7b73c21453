//! The proxy's bypass list, keep-alive, and the limit on open files.

use std::process::Command;

use kit::{Installation, MockAi, Node, Output, Request, within};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

use crate::leadscore;

#[tokio::test]
async fn a_host_on_the_bypass_list_is_called_directly_and_any_other_through_the_proxy() {
    let proxy = MockAi::start();
    let with_password = proxy.origin().replace("//", "//user:pass@");
    let app = leadscore()
        .set("OUTBOUND_PROXY", with_password)
        .set("OUTBOUND_NO_PROXY", "127.0.0.0/8")
        .start()
        .await;
    let by_name = app.ai.url().replace("127.0.0.1", "localhost");
    app.activate_ai(&["--provider", "openai-compatible", "--url", &by_name]).await;

    let run_id = app.client().submit(&Request::ai()).await;

    app.receiver().delivery_for(&run_id).await;
    assert_eq!((app.ai.call_count(), proxy.call_count()), (0, 2));
    assert_eq!(proxy.calls()[0].header("Proxy-Authorization"), Some("Basic dXNlcjpwYXNz"));
}

#[tokio::test]
async fn an_idle_connection_is_closed_after_keep_alive() {
    let app = leadscore().set("KEEP_ALIVE", "1s").start().await;
    let (mut stream, mut answer) = (TcpStream::connect(app.node.address()).await.unwrap(), String::new());

    stream.write_all(b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n").await.unwrap();

    within(3, "the connection is closed", stream.read_to_string(&mut answer)).await.unwrap();
    assert!(answer.starts_with("HTTP/1.1 200") && !answer.contains("connection: close"), "{answer}");
}

fn with_file_limit(installation: &Installation, limit: u32, command: &str) -> Command {
    let (inner, mut shell) = (installation.command(&[]), Command::new("sh"));
    shell.args(["-c", &format!("ulimit -n {limit} && exec \"$0\" {command}")]).arg(inner.get_program());
    shell.envs(inner.get_envs().filter_map(|(name, value)| Some((name, value?))));
    shell
}

#[tokio::test]
async fn a_low_limit_on_open_files_gets_a_warning_and_clients_cannot_starve_a_webhook() {
    let mut app = leadscore().ai().start().await;
    app.node.stop().await;
    app.node = Node::start(with_file_limit(&app, 200, "serve")).await;
    let report = Output::of(with_file_limit(&app, 200, "doctor"), "").await.success().stdout;
    for text in [app.node.log(), report] {
        assert!(text.contains("the limit on open files is 200"), "{text}");
    }
    let run_id = app.hold_a_run(&app.client(), &Request::ai()).await;

    let mut idle_clients = Vec::new();
    for _ in 0..250 {
        idle_clients.push(TcpStream::connect(app.node.address()).await.unwrap());
    }
    app.ai.release();

    within(3, "the webhook", app.receiver().delivery_for(&run_id)).await;
}
