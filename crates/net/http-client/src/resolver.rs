//! Keeps connections to public addresses.

use ureq::config::Config;
use ureq::http::Uri;
use ureq::unversioned::resolver::{DefaultResolver, ResolvedSocketAddrs, Resolver};
use ureq::unversioned::transport::NextTimeout;
use url::Url;

use crate::{address, hosts};

#[derive(Debug, thiserror::Error)]
#[error("the host has no public address")]
pub(crate) struct NoPublicAddress;

/// ureq connects to the addresses that this returns, so a name cannot change its address after the check.
#[derive(Debug)]
pub(crate) struct PublicResolver {
    pub private_hosts: Vec<String>,
}

impl Resolver for PublicResolver {
    fn resolve(
        &self,
        uri: &Uri,
        config: &Config,
        timeout: NextTimeout,
    ) -> Result<ResolvedSocketAddrs, ureq::Error> {
        let found =
            DefaultResolver::default().resolve(uri, config, timeout).map_err(|error| match error {
                // The system's failure to find a name has no `ErrorKind` of its own.
                ureq::Error::Io(_) => ureq::Error::HostNotFound,
                error => error,
            })?;
        if Url::parse(&uri.to_string()).is_ok_and(|url| hosts::matches_any(&self.private_hosts, &url)) {
            return Ok(found);
        }
        let mut public = self.empty();
        for address in found.iter().filter(|it| address::is_public(it.ip())) {
            public.push(*address);
        }
        if public.is_empty() { Err(ureq::Error::Other(Box::new(NoPublicAddress))) } else { Ok(public) }
    }
}
