//! The ways to a server: by a pin, by a certificate, without UDP, and through a proxy.

use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream, UdpSocket};
use std::{io, thread};

use super::processes::{Machine, Process, wait_until};
use super::*;

/// Changes the first letter of a part of the link's fragment.
pub fn spoil(link: &str, part: &str) -> String {
    let (before, after) = link.split_once(part).unwrap();
    format!("{before}{part}{}{}", if after.starts_with('A') { 'B' } else { 'A' }, &after[1..])
}

#[test]
fn a_wrong_pin_or_secret_is_a_sentence_and_no_log_has_the_secret() {
    let machine = Machine::new();
    let server = machine.serve(&[]);
    let (without_secret, secret) = server.link.split_once(",secret=").unwrap();
    let mut logs = String::new();
    for (link, sentence) in [
        (spoil(&server.link, "pin="), "not the one that the link pins"),
        (spoil(&server.link, "secret="), "does not accept the link's secret"),
        (without_secret.to_owned(), "does not accept the link's secret"),
    ] {
        let refusal = machine.refusal(&link);
        assert!(refusal.contains(sentence), "{refusal}");
        logs += &refusal;
    }
    let unpinned = machine.run(&["join", &format!("http://{}/#secret={secret}", server.address)]);
    assert!(unpinned.status == 2 && unpinned.stderr.contains("#pin="), "{}", unpinned.stderr);

    logs += &machine.run(&["bots", &server.link, "--count", "1", "--seconds", "1"]).stderr;
    assert!(![logs, unpinned.stderr, server.process.log()].concat().contains(&secret[1..]));
}

#[test]
fn an_open_link_has_a_pin_and_no_secret() {
    let machine = Machine::new();
    let server = machine.serve(&["--open"]);
    assert!(server.link.contains("#pin=") && !server.link.contains("secret"));
    for transport in ["quic", "websocket"] {
        machine.bots(&server.link, &["--count", "1", "--transport", transport]);
    }
}

#[test]
fn a_renewed_certificate_is_used_once_both_of_its_files_are_there() {
    let (machine, renewed) = (Machine::new(), Machine::new());
    machine.certify();
    renewed.certify();
    let server = machine.serve(&["--cert", "cert.pem", "--key", "key.pem"]);
    for (file, client) in [("cert.pem", &machine), ("key.pem", &renewed)] {
        fs::copy(renewed.path(file), machine.path(file)).unwrap();
        for transport in ["quic", "websocket"] {
            client.bots(&server.link, &["--count", "1", "--transport", transport]);
        }
    }
}

#[test]
fn a_certificate_is_checked_against_the_systems_roots() {
    let (machine, stranger) = (Machine::new(), Machine::new());
    machine.certify();
    stranger.certify();
    let server = machine.serve(&["--cert", "cert.pem", "--key", "key.pem"]);
    assert!(server.link.starts_with("https://127.0.0.1:") && !server.link.contains("pin="));
    for transport in ["quic", "websocket"] {
        machine.bots(&server.link, &["--count", "1", "--transport", transport]);
    }
    assert!(stranger.refusal(&server.link).contains("certificate is not trusted"));

    // A good certificate does not stand in for a pin.
    let pinned = server.link.replace('#', &format!("#pin={},", "A".repeat(43)));
    assert!(machine.refusal(&pinned).contains("not the one that the link pins"));

    let other_key = stranger.path("key.pem");
    let serve = [
        "serve",
        "game",
        "--bind",
        "127.0.0.1:0",
        "--cert",
        "cert.pem",
        "--key",
        other_key.to_str().unwrap(),
    ];
    let outcome = machine.run(&serve);
    assert!(
        outcome.status == 1 && outcome.stderr.contains("cannot be used with that key"),
        "{}",
        outcome.stderr
    );
}

/// A port that passes TCP on, and on which UDP vanishes for as long as the socket is kept.
fn tcp_only_relay(server: SocketAddr) -> UdpSocket {
    let both = |_| {
        let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
        Some((TcpListener::bind(udp.local_addr().unwrap()).ok()?, udp))
    };
    let (tcp, udp) = (0..100).find_map(both).unwrap();
    let pump = |from: &TcpStream, to: &TcpStream| {
        let (mut from, mut to) = (from.try_clone().unwrap(), to.try_clone().unwrap());
        thread::spawn(move || (io::copy(&mut from, &mut to), to.shutdown(Shutdown::Write)));
    };
    thread::spawn(move || {
        for near in tcp.incoming().flatten() {
            let far = TcpStream::connect(server).unwrap();
            pump(&near, &far);
            pump(&far, &near);
        }
    });
    udp
}

#[test]
fn where_udp_is_blocked_play_falls_back_to_a_websocket() {
    let machine = Machine::new();
    let server = machine.serve(&[]);
    let black_hole = tcp_only_relay(server.address);
    let link =
        server.link.replace(&server.address.to_string(), &black_hole.local_addr().unwrap().to_string());
    assert_eq!(machine.bots(&link, &["--count", "2"])["transport"], "websocket");

    black_hole.set_nonblocking(true).unwrap();
    assert!(black_hole.recv(&mut [0; 2000]).is_ok(), "QUIC was tried first");
}

/// The recipe in a page of the manual.
pub fn nginx_recipe(page: &str) -> String {
    let docs = fs::read_to_string(repository().join("docs").join(page)).unwrap();
    docs.split("```nginx\n").nth(1).unwrap().split("```").next().unwrap().into()
}

pub fn nginx(machine: &Machine, address: SocketAddr, locations: &str) -> Process {
    let folders =
        ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(|kind| format!("{kind}_temp_path temp;"));
    let config = format!(
        "daemon off; master_process off; pid nginx.pid; events {{}}
        http {{ access_log access.log; {} server {{
            listen {address} ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem; {locations}
        }} }}",
        folders.concat(),
    );
    fs::write(machine.path("nginx.conf"), config).unwrap();
    let mut command = Command::new("/usr/sbin/nginx");
    command.arg("-p").arg(machine.path("")).args(["-e", "stderr", "-c", "nginx.conf"]);
    let nginx = Process::start(command);
    wait_until(|| {
        assert!(!nginx.log().contains("[emerg]"), "{}", nginx.log());
        TcpStream::connect(address).is_ok()
    });
    nginx
}

#[test]
#[cfg(target_os = "linux")]
fn nginx_with_tls_can_stand_in_front_under_a_prefix() {
    let machine = Machine::new();
    machine.certify();
    let front = super::processes::unused_address();
    let url = format!("https://localhost:{}/games/geese", front.port());
    let server = machine.serve(&["--public-url", &url]);
    let secret = server.link.strip_prefix(&format!("{url}/#secret=")).expect(&server.link);
    // The second takes its prefix off.
    let routes = [
        ("/games/geese/", format!("http://{}", server.address)),
        ("/bare/", format!("http://{}/", server.address)),
    ];
    let locations = routes.map(|(prefix, upstream)| {
        nginx_recipe("hosting.md").replace("/geese/", prefix).replace("http://127.0.0.1:7460", &upstream)
    });
    let _nginx = nginx(&machine, front, &locations.concat());

    let mut ann = machine.join(&server.link, &[]);
    ann.player();
    assert_eq!(machine.bots(&server.link.replace("/games/geese/", "/bare/"), &[])["transport"], "websocket");
    assert!(machine.refusal(&spoil(&server.link, "secret=")).contains("does not accept the link's secret"));

    server.process.signal("TERM");
    ann.wait_for("the server has shut down");
    let log = fs::read_to_string(machine.path("access.log")).unwrap();
    assert!(log.contains("/bare/play") && !log.contains(secret), "{log}");
}
