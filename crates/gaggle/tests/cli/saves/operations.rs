//! A server under Agones, whose sidecar is a mock that is made from its `sdk.swagger.json`.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;

use super::*;

/// Gives its port, and the path of each call.
fn mock_sidecar() -> (u16, mpsc::Receiver<String>) {
    const GAME_SERVER: &str = r#"{"object_meta":{"name":"bank-1"},"status":{"state":"Scheduled","address":"127.0.0.1","ports":[{"name":"game","port":7001}]}}"#;
    let (listener, (report, calls)) = (TcpListener::bind("127.0.0.1:0").unwrap(), mpsc::channel());
    let port = listener.local_addr().unwrap().port();
    thread::spawn(move || {
        for mut stream in listener.incoming().map(|stream| BufReader::new(stream.unwrap())) {
            let head = Vec::from_iter(
                stream.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()),
            )
            .join("\n")
            .to_lowercase();
            let call = head.split(" http/").next().unwrap();
            let (status, body) = match call {
                "get /gameserver" => (200, GAME_SERVER),
                "post /ready" | "post /health" | "post /allocate" | "post /shutdown"
                    if head.contains("content-type: application/json") =>
                {
                    let mut body = [0; 2];
                    stream.read_exact(&mut body).unwrap();
                    (if &body == b"{}" { 200 } else { 400 }, "{}")
                }
                _ => (404, "{}"),
            };
            write!(
                stream.get_mut(),
                "HTTP/1.1 {status} \r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}",
                body.len()
            )
            .unwrap();
            if report.send(format!("{call} {status}")).is_err() || call.ends_with("shutdown") {
                return;
            }
        }
    });
    (port, calls)
}

#[test]
fn agones_is_told_of_each_state_and_a_draining_server_waits_for_its_players() {
    let (bank, (port, calls)) = (Bank::in_sqlite(), mock_sidecar());
    let mut command = bank.command(&["serve", "game", "--bind", "127.0.0.1:0", "--drain-seconds", "600"]);
    command.env("AGONES_SDK_HTTP_PORT", port.to_string());
    let mut server = Server::start(command);
    assert!(server.link.starts_with("http://127.0.0.1:7001/#"));
    let link = server.link.replace("127.0.0.1:7001", &server.address.to_string());
    let mut beats = 0;
    let mut next = || {
        std::iter::from_fn(|| calls.recv_timeout(Duration::from_secs(120)).ok())
            .inspect(|_| beats += 1)
            .find(|call| call != "post /health 200")
            .unwrap()
    };
    assert_eq!([next(), next()], ["get /gameserver 200", "post /ready 200"]);
    let ann = bank.join(&link, "Ann").unwrap();
    assert_eq!(next(), "post /allocate 200");
    drop(ann);
    assert_eq!(next(), "post /ready 200");
    let bo = bank.join(&link, "Bo").unwrap();
    assert_eq!(next(), "post /allocate 200");

    assert!(
        ask(&server, "/healthz").starts_with("HTTP/1.1 200")
            && ask(&server, "/manifest").starts_with("HTTP/1.1 404")
    );
    assert!(ask(&server, "/metrics").contains("# TYPE gaggle_joins_total counter\ngaggle_joins_total 2\n"));
    server.process.signal("TERM");
    wait_until(|| ask(&server, "/healthz").starts_with("HTTP/1.1 503"));
    assert!(bank.join(&format!("{link},room=new"), "Cy").is_err() && bo.is_playing());
    drop(bo);
    assert!(std::iter::repeat_with(next).take(2).any(|call| call == "post /shutdown 200"));
    assert_eq!((server.process.exit_status(), total(&bank.export(), "Purse.turns")), (Some(0), 2));
    assert!(beats > 9);
}
