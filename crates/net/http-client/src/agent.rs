//! Configures ureq.

use std::sync::Arc;

use ureq::Agent;
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::unversioned::transport::DefaultConnector;

use crate::environment::HttpEnvironment;
use crate::request::MAX_HEAD_BYTES;
use crate::resolver::PublicResolver;

pub(crate) fn build(environment: &HttpEnvironment) -> Agent {
    let roots = environment.root_certificates.clone().unwrap_or_else(|| {
        rustls_native_certs::load_native_certs().certs.iter().map(|der| der.to_vec()).collect()
    });
    let roots = roots.iter().map(|der| Certificate::from_der(der).to_owned()).collect();
    #[expect(deprecated, reason = "ring has no post-quantum key exchange, but is small and quick to build")]
    let provider = rustls::crypto::ring::default_provider();
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::Specific(Arc::new(roots)))
        .unversioned_rustls_crypto_provider(Arc::new(provider))
        .build();
    let config = Agent::config_builder()
        .tls_config(tls)
        // A proxy would resolve names itself, and ureq's own redirects would skip the rules.
        .proxy(None)
        .max_redirects(0)
        .http_status_as_error(false)
        .user_agent(concat!("gaggle/", env!("CARGO_PKG_VERSION")))
        // ureq looks at the deadline once for each buffer that it writes.
        .output_buffer_size(2 * MAX_HEAD_BYTES)
        .build();
    let resolver = PublicResolver { private_hosts: environment.private_hosts.clone() };
    Agent::with_parts(config, DefaultConnector::default(), resolver)
}
