//! Reads `[http]` of `game.toml`.

use gaggle_world::http::HttpSettings;

use crate::document::{Node, read_all};
use crate::keys::settings::http::{HOSTS, SECRETS};

pub fn read_http(table: Option<&Node>) -> HttpSettings {
    let Some(table) = table.filter(|table| table.table().is_some()) else { return HttpSettings::default() };
    table.has_only(&[HOSTS, SECRETS]);
    let hosts = table.get(HOSTS).and_then(|hosts| read_all(hosts.list()?, read_host)).unwrap_or_default();
    let secrets = table.get(SECRETS).and_then(Node::table).unwrap_or_default();
    let secrets = secrets.iter().filter_map(|secret| read_secret(secret, &hosts)).collect();
    HttpSettings { hosts, secrets }
}

fn read_host(node: &Node) -> Option<String> {
    let host = node.text()?.trim().to_ascii_lowercase();
    if HttpSettings::is_valid_host(&host) {
        Some(host)
    } else {
        node.expected(
            r#"a host with no scheme and no path, such as "api.example.com" or "*.example.com:8443""#,
        )
    }
}

fn read_secret(node: &Node, hosts: &[String]) -> Option<(String, String)> {
    let is_plain = |byte: u8| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_';
    if node.key().is_empty() || !node.key().bytes().all(is_plain) {
        node.key_error(
            "a secret's name is part of an environment variable's, so it has only A to Z, digits and `_`",
        );
        return None;
    }
    let host = node.text()?.trim().to_ascii_lowercase();
    if !hosts.contains(&host) {
        node.key_error(format_args!(
            "this is not one of `hosts`; give the host that the secret may be sent to, and put its value in the variable GAGGLE_SECRET_{}",
            node.key()
        ));
        return None;
    }
    Some((node.key().into(), host))
}
