use super::*;

#[test]
fn a_request_arrives_whole_over_http_and_https() {
    for mock in [Mock::http(echo), Mock::https(echo)] {
        let mut request = with_header(post(&mock.url("/scores?a=1#top"), "{é}"), "X-Game", plain("goose"));
        request.query.push(("b c".into(), plain("d&e=+ é")));
        let seen = Setup::allowing(&[&mock]).send(request).unwrap().body;
        assert!(seen.starts_with("POST /scores?a=1&b%20c=d%26e%3D%2B%20%C3%A9 HTTP/1.1\r\n"), "{seen}");
        assert!(seen.contains("\r\nx-game: goose\r\n") && seen.ends_with("\r\n\r\n{é}"), "{seen}");
    }
}

#[test]
fn every_method_is_sent_with_and_without_a_body() {
    let mock = Mock::http(echo);
    let setup = Setup::allowing(&[&mock]);
    for method in ["POST", "PUT", "PATCH", "DELETE", "OPTIONS"] {
        for body in [None, Some("data")] {
            let request =
                HttpRequest { method: method.into(), body: body.map(Into::into), ..get(&mock.url("/")) };
            let seen = setup.send(request).unwrap().body;
            assert!(seen.starts_with(method) && seen.ends_with(body.unwrap_or("\r\n\r\n")), "{seen}");
            assert!(!seen.contains("chunked"), "{seen}");
        }
    }
    assert_eq!(setup.send(HttpRequest { method: "head".into(), ..get(&mock.url("/")) }).unwrap().body, "");
}

#[test]
fn any_status_is_a_response_and_its_text_is_tidied() {
    let mock = Mock::http(|_, out| {
        let headers: String = (0..70).map(|index| format!("X-{index}: {}\r\n", "é".repeat(300))).collect();
        respond(out, 503, &headers, b"a\xffb")
    });
    let response = Setup::allowing(&[&mock]).send(get(&mock.url("/"))).unwrap();
    assert_eq!((response.status, &*response.body, response.headers.len()), (503, "a\u{fffd}b", 64));
    assert_eq!(response.headers[0], ("x-0".into(), "é".repeat(256)));
}

#[test]
fn a_certificate_that_is_not_trusted_is_refused() {
    let (mock, other) = (Mock::https(echo), Mock::https(echo));
    let mut setup = Setup::allowing(&[&mock]);
    setup.environment.root_certificates = Some(vec![other.certificate.unwrap()]);
    setup.assert_fails(get(&mock.url("/")), "check its certificate");
    assert_eq!(mock.requests(), [""]);
}

#[test]
fn an_answer_that_breaks_off_is_an_error() {
    let mock = Mock::http(|_, out| out.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\nhalf"));
    Setup::allowing(&[&mock]).assert_fails(get(&mock.url("/")), "check that the server is running");
}

#[test]
fn a_host_must_be_listed_with_its_port() {
    let mock = Mock::http(echo);
    let mut setup = Setup::allowing(&[&mock]);
    setup.settings.hosts = vec!["127.0.0.1".into()];
    setup.assert_fails(
        get(&mock.url("/")),
        &format!("`{}` is not a listed host; add it to `hosts`", mock.host),
    );
    assert!(mock.requests().is_empty());
}

#[test]
fn a_private_address_needs_the_operator_to_allow_it() {
    let (mock, other) = (Mock::http(echo), Mock::http(echo));
    let mut setup = Setup::allowing(&[&other]);
    let mapped = mock.host.replace("127.0.0.1", "[::ffff:127.0.0.1]");
    setup.settings.hosts = vec![mock.host.clone(), mapped.clone()];
    for host in [&mock.host, &mock.host.replace("127.0.0.1", "0x7f000001"), &mapped] {
        setup.assert_fails(get(&format!("http://{host}/")), "GAGGLE_HTTP_PRIVATE_HOSTS");
    }
    assert!(mock.requests().is_empty());
}

#[test]
fn a_malformed_request_is_not_sent() {
    let mock = Mock::http(echo);
    let (setup, url) = (Setup::allowing(&[&mock]), mock.url("/"));
    for (request, expected) in [
        (get("/scores"), "URL is not valid"),
        (get(&format!("ftp://{}/", mock.host)), "use https or http"),
        (get(&format!("http://me:word@{}/", mock.host)), "user name"),
        (HttpRequest { method: "TRACE".into(), ..get(&url) }, "not a supported method"),
        (HttpRequest { body: Some("a".into()), ..get(&url) }, "cannot have a body"),
        (HttpRequest { timeout_ms: 0, ..get(&url) }, "from 1 to 30000 ms"),
        (HttpRequest { timeout_ms: 30_001, ..get(&url) }, "from 1 to 30000 ms"),
        (with_header(get(&url), "a b", plain("c")), "not a valid header name"),
        (with_header(get(&url), "a", plain("b\r\nc: d")), "line breaks"),
        (with_header(get(&url), "Host", plain("a")), "managed by the engine"),
        (with_header(get(&url), "Content-Length", plain("1")), "managed by the engine"),
        (with_header(get(&url), "transfer-encoding", plain("chunked")), "managed by the engine"),
        (with_header(get(&url), "a", plain(&"b".repeat(16 << 10))), "over 16 KiB"),
        (HttpRequest { headers: vec![("a".into(), plain("b")); 65], ..get(&url) }, "over 64 headers"),
    ] {
        setup.assert_fails(request, expected);
    }
    assert!(mock.requests().is_empty());
}
