//! The `--relay` argument, which several commands share.

use std::net::IpAddr;

use gaggle::transport::Url;

#[derive(Clone, clap::Args)]
pub struct RelayArgument {
    /// The relay at which games are hosted and codes are looked up, or `none` [default: the game's own, if it names one]
    #[arg(long, value_name = "URL", value_parser = parse_relay)]
    relay: Option<String>,
}

const NONE: &str = "none";

impl RelayArgument {
    /// `default` is the relay that the game or its export names.
    pub fn or(&self, default: Option<&str>) -> Option<String> {
        self.relay.as_deref().or(default).filter(|&url| url != NONE).map(str::to_owned)
    }
}

fn parse_relay(text: &str) -> Result<String, String> {
    let is_plain = |url: Url| {
        ["http", "https"].contains(&url.scheme())
            && url.query().is_none()
            && url.fragment().is_none()
            && url.username().is_empty()
    };
    if text == NONE || text.parse().is_ok_and(is_plain) {
        Ok(text.trim().into())
    } else {
        Err("give the URL that `gaggle relay` prints, such as https://relay.example.com/".into())
    }
}

/// Whether the URL leads to this machine, and so to nothing on any other.
pub fn is_local_url(url: &str) -> bool {
    let is_loopback = |host: &str| {
        host == "localhost" || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
    };
    url.parse().is_ok_and(|url: Url| url.host_str().is_some_and(is_loopback))
}
