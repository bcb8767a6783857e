use super::*;

/// Redirects to the URL that follows `/?` in the request.
fn forwarder(request: &str, out: &mut dyn std::io::Write) -> std::io::Result<()> {
    redirect(out, 307, &target(request)[2..])
}

#[test]
fn five_redirects_are_followed_and_no_more() {
    let mock = Mock::http(|request, out| match target(request)[1..].parse::<u32>().unwrap() {
        0 => respond(out, 200, "", "arrived"),
        left => redirect(out, 302, &format!("/{}", left - 1)),
    });
    let setup = Setup::allowing(&[&mock]);
    assert_eq!(setup.send(get(&mock.url("/5"))).unwrap().body, "arrived");
    setup.assert_fails(get(&mock.url("/6")), "more than 5 times");
    assert_eq!(mock.requests().len(), 12);
}

#[test]
fn within_an_origin_headers_are_kept_and_the_status_decides_the_method() {
    let mock = Mock::http(|request, out| match target(request)[1..].parse() {
        Ok(status) => redirect(out, status, "/end"),
        Err(_) => echo(request, out),
    });
    for (status, method) in [(301, "GET"), (302, "GET"), (303, "GET"), (307, "POST"), (308, "POST")] {
        let request = with_header(post(&mock.url(&format!("/{status}")), "data"), "x-game", plain("goose"));
        let seen = Setup::allowing(&[&mock]).send(request).unwrap().body;
        assert!(seen.starts_with(&format!("{method} /end ")) && seen.contains("goose"), "{seen}");
        assert_eq!(seen.ends_with("data"), method == "POST", "{seen}");
    }
}

#[test]
fn another_origin_gets_neither_headers_nor_a_body() {
    let (first, second) = (Mock::http(forwarder), Mock::https(echo));
    let request = post(&first.url(&format!("/?{}", second.url("/end"))), "data");
    let request = with_header(request, "x-game", plain("goose"));
    let seen = Setup::allowing(&[&first, &second]).send(request).unwrap().body;
    assert!(seen.starts_with("GET /end ") && !seen.contains("goose") && !seen.contains("data"), "{seen}");
}

#[test]
fn every_rule_applies_to_each_hop() {
    let (first, plain_text) = (Mock::https(forwarder), Mock::http(echo));
    let (unlisted, private) = (Mock::https(echo), Mock::https(echo));
    let mut setup = Setup::allowing(&[&first, &plain_text, &unlisted]);
    setup.settings.hosts[2] = private.host.clone();
    for (location, expected) in [
        (plain_text.url("/"), "from https to http"),
        (unlisted.url("/"), "not a listed host"),
        (private.url("/"), "no public address"),
        (format!("ftp://{}/", first.host), "use https or http"),
        (format!("https://me@{}/", first.host), "user name"),
        ("https://[".into(), "URL that is not valid"),
    ] {
        setup.assert_fails(get(&first.url(&format!("/?{location}"))), expected);
    }
    assert!([plain_text, unlisted, private].iter().all(|mock| mock.requests().is_empty()));
}
