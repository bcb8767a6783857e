use std::sync::RwLock;
use std::time::Instant;

use http_limits::MAX_BODY_BYTES;

use super::*;

#[test]
fn bodies_may_reach_the_limit_but_not_pass_it() {
    // With no length, only counting can stop the response.
    let mock = Mock::http(|request, out| {
        let body = "a".repeat(target(request)[1..].parse().unwrap());
        out.write_all(format!("HTTP/1.1 200 OK\r\nconnection: close\r\n\r\n{body}").as_bytes())
    });
    let (setup, full) = (Setup::allowing(&[&mock]), "a".repeat(MAX_BODY_BYTES));
    assert!(setup.send(post(&mock.url(&format!("/{MAX_BODY_BYTES}")), &full)).unwrap().body == full);
    assert!(mock.requests()[0].ends_with(&full));
    setup
        .assert_fails(get(&mock.url(&format!("/{}", MAX_BODY_BYTES + 1))), "response's body is over 256 KiB");
    setup.assert_fails(post(&mock.url("/0"), &(full + "a")), "request's body is over 256 KiB");
}

#[test]
fn the_limit_also_holds_for_the_decoded_body() {
    let mock = Mock::http(|_, out| respond(out, 200, "", vec![0xff; MAX_BODY_BYTES / 2]));
    Setup::allowing(&[&mock]).assert_fails(get(&mock.url("/")), "response's body is over 256 KiB");
}

#[test]
fn one_deadline_covers_silence_a_slow_body_and_redirects() {
    let mock = Mock::http(|request, out| match target(request) {
        "/silent" => {
            thread::sleep(Duration::from_secs(20));
            echo(request, out)
        }
        "/slow" => {
            out.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 400\r\n\r\n")?;
            (0..400).try_for_each(|_| {
                thread::sleep(Duration::from_millis(50));
                out.write_all(b"a")
            })
        }
        _ => {
            thread::sleep(Duration::from_millis(200));
            redirect(out, 302, "/again")
        }
    });
    for path in ["/silent", "/slow", "/again"] {
        let (request, started) = (HttpRequest { timeout_ms: 500, ..get(&mock.url(path)) }, Instant::now());
        Setup::allowing(&[&mock]).assert_fails(request, "did not answer in time");
        assert!(started.elapsed() < Duration::from_secs(10), "{path}");
    }
}

#[test]
fn the_33rd_request_in_flight_fails_without_waiting() {
    static GATE: RwLock<()> = RwLock::new(());
    let closed = GATE.write().unwrap();
    let mock = Mock::http(|request, out| {
        let _open = GATE.read().unwrap();
        echo(request, out)
    });
    let setup = Setup::allowing(&[&mock]);
    let client = HttpClient::new(setup.environment.clone());
    let start = || setup.start(&client.clone(), get(&mock.url("/")));
    let waiting: Vec<_> = (0..32).map(|_| start()).collect();
    let error = start().recv_timeout(PATIENCE).unwrap().unwrap_err();
    assert!(error.contains("32 requests are already in flight"), "{error}");

    drop(closed);
    for answer in waiting {
        assert_eq!(answer.recv_timeout(PATIENCE).unwrap().unwrap().status, 200);
    }
    assert_eq!(start().recv_timeout(PATIENCE).unwrap().unwrap().status, 200);
}

#[test]
fn requests_past_the_burst_are_refused() {
    // These are counted but not sent, so they come fast enough even on a busy machine.
    let setup = Setup::allowing(&[]);
    let client = HttpClient::new(setup.environment.clone());
    let mut errors =
        (0..2000).map(|_| setup.start(&client, get("")).recv_timeout(PATIENCE).unwrap().unwrap_err());
    assert!(errors.position(|error| error.contains("20 a second")).unwrap() >= 100);
}
