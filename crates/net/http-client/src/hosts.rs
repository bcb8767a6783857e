//! Matches URLs against host patterns.

use url::{Host, Url};

/// A pattern without a port allows only the scheme's default port. `*.example.com` allows names at any depth below
/// `example.com`, but not that name itself.
pub(crate) fn matches(pattern: &str, url: &Url) -> bool {
    let with_port = pattern.rsplit_once(':').and_then(|(host, port)| Some((host, port.parse::<u16>().ok()?)));
    let (host, is_port_allowed) = match with_port {
        Some((host, port)) => (host, url.port_or_known_default() == Some(port)),
        None => (pattern, url.port().is_none()),
    };
    let is_host_allowed = match host.strip_prefix("*.") {
        Some(parent) => {
            url.domain().and_then(|name| name.strip_suffix(parent)).is_some_and(|rest| rest.ends_with('.'))
        }
        None => Host::parse(host).is_ok_and(|host| url.host().is_some_and(|it| it.to_owned() == host)),
    };
    is_port_allowed && is_host_allowed
}

pub(crate) fn matches_any(patterns: &[String], url: &Url) -> bool {
    patterns.iter().any(|pattern| matches(pattern, url))
}

/// The pattern that would allow this URL.
pub(crate) fn pattern_for(url: &Url) -> String {
    url[url::Position::BeforeHost..url::Position::AfterPort].to_owned()
}

#[cfg(test)]
mod tests {
    use gaggle_world::http::HttpSettings;

    use super::*;

    #[test]
    fn a_pattern_allows_only_its_host_and_port() {
        for (pattern, url, expected) in [
            ("example.com", "https://EXAMPLE.com/a", true),
            ("example.com", "http://example.com:80", true),
            ("example.com", "http://example.com:443", false),
            ("example.com", "https://a.example.com", false),
            ("example.com", "https://example.com.test", false),
            ("example.com:443", "https://example.com", true),
            ("example.com:8443", "https://example.com", false),
            ("*.example.com", "https://a.b.example.com", true),
            ("*.example.com", "https://example.com", false),
            ("*.example.com", "https://anexample.com", false),
            ("*.example.com", "https://a.example.com:8443", false),
            ("*.example.com:8443", "https://a.example.com:8443", true),
            ("*.0.1", "http://127.0.0.1", false),
            ("127.0.0.1", "http://127.1", true),
            ("[0::1]", "http://[::1]", true),
            ("[::1]:81", "http://[::1]:81", true),
            ("[::1]", "http://[::1]:81", false),
            ("", "http://example.com", false),
        ] {
            assert_eq!(matches(pattern, &url.parse().unwrap()), expected, "{pattern} and {url}");
        }
    }

    #[test]
    fn only_well_formed_patterns_are_valid() {
        let valid = "example.com localhost:8080 *.example.com *.example.com:444 10.0.0.1:80 [::1] [::1]:80";
        for pattern in valid.split(' ') {
            assert!(HttpSettings::is_valid_host(pattern), "{pattern}");
        }
        let invalid = "* *.com a.*.com *example.com *.1.2.3.4 Example.com https://example.com example.com/a a..com
            example.com. example.com: example.com:0 example.com:+80 example.com:65536 me@example.com ::1 [::1 [::A]
            127.1 0x7f000001 256.0.0.1 bücher.example";
        for pattern in invalid.split_whitespace().chain([""]) {
            assert!(!HttpSettings::is_valid_host(pattern), "{pattern}");
        }
    }
}
