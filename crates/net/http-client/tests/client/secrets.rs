use super::*;

const KEY: &str = "k3y/with spaces&more";

fn authorized(url: &str) -> HttpRequest {
    with_header(get(url), "authorization", secret("KEY", "Bearer "))
}

#[test]
fn a_secret_reaches_its_host_and_does_not_come_back() {
    let mock = Mock::https(|request, out| {
        let headers = format!("x-long: {}{KEY}\r\nx-UnusedValue: 1\r\n", "-".repeat(248));
        respond(out, 200, &headers, request)
    });
    let setup =
        Setup::allowing(&[&mock]).with_secret("KEY", KEY, &mock).with_secret("OTHER", "UnusedValue", &mock);
    let mut request = authorized(&mock.url("/"));
    request.query.push(("key".into(), secret("KEY", "")));
    let response = setup.send(request).unwrap();

    let seen = &mock.requests()[0];
    assert_eq!(target(seen), "/?key=k3y%2Fwith%20spaces%26more");
    assert!(seen.contains(&format!("authorization: Bearer {KEY}\r\n")), "{seen}");
    assert_eq!(target(&response.body), "/?key=[secret]");
    assert!(response.body.contains("authorization: Bearer [secret]\r\n"), "{}", response.body);
    assert_eq!(response.headers[0].1, "-".repeat(248) + "[secret]");
    assert_eq!(response.headers[1].0, "x-[secret]");
}

#[test]
fn a_secret_can_be_the_whole_url() {
    let mock = Mock::http(echo);
    let setup = Setup::allowing(&[&mock]).with_secret("HOOK", &mock.url("/hooks/t0ken"), &mock);
    let hook =
        HttpRequest { url: secret("HOOK", ""), query: vec![("wait".into(), plain("1"))], ..post("", "hi") };
    assert_eq!(target(&setup.send(hook.clone()).unwrap().body), "[secret]?wait=1");
    assert_eq!(target(&mock.requests()[0]), "/hooks/t0ken?wait=1");
    setup.assert_fails(HttpRequest { url: secret("HOOK", &mock.url("/")), ..hook }, "cannot have a prefix");
}

#[test]
fn a_secret_must_be_declared_set_and_bound_for_its_own_host() {
    let (own, other) = (Mock::http(echo), Mock::http(echo));
    let setup = || Setup::allowing(&[&own, &other]).with_secret("KEY", KEY, &own);
    let as_url = HttpRequest { url: secret("KEY", ""), ..get("") };
    let in_query = HttpRequest { query: vec![("key".into(), secret("KEY", ""))], ..get(&other.url("/")) };
    setup().assert_fails(authorized(&other.url("/")), "may be sent only to");
    setup().assert_fails(in_query, "may be sent only to");
    setup().assert_fails(as_url.clone(), "is not a URL");
    setup().with_secret("KEY", &other.url("/hook"), &own).assert_fails(as_url, "may be sent only to");

    let (mut undeclared, mut unset, mut unencrypted) = (setup(), setup(), setup());
    undeclared.settings.secrets.clear();
    undeclared.assert_fails(authorized(&own.url("/")), "is not declared");
    unset.environment.secrets.clear();
    unset.assert_fails(authorized(&own.url("/")), "GAGGLE_SECRET_KEY");
    unencrypted.environment.private_hosts.clear();
    unencrypted.assert_fails(authorized(&own.url("/")), "unencrypted");
    assert!(own.requests().is_empty() && other.requests().is_empty());
}

#[test]
fn a_redirect_cannot_carry_a_secret_to_another_host() {
    let other = Mock::http(echo);
    let elsewhere = other.url("");
    let own = Mock::http(move |request, out| redirect(out, 302, &format!("{elsewhere}{}", target(request))));
    let setup = Setup::allowing(&[&own, &other]).with_secret("KEY", KEY, &own);
    let in_query = HttpRequest { query: vec![("key".into(), secret("KEY", ""))], ..get(&own.url("/")) };
    setup.assert_fails(in_query, "redirected, but the secret KEY may be sent only to");
    assert!(other.requests().is_empty());

    setup.send(authorized(&own.url("/"))).unwrap();
    assert!(!other.requests()[0].contains("authorization"));
}

#[test]
fn an_error_does_not_repeat_a_secret() {
    let other = Mock::http(echo);
    let elsewhere = other.url("/");
    let own = Mock::http(move |_, out| redirect(out, 302, &elsewhere));
    let setup = Setup::allowing(&[&own]).with_secret("KEY", &other.host, &own);
    setup.assert_fails(get(&own.url("/")), "`[secret]` is not a listed host");
}
