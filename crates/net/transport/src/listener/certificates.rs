//! The server's TLS certificates: self-signed ones for a pinned key, or files from an authority.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use data_encoding::HEXLOWER;
use rcgen::{CertificateParams, DnType, KeyPair, PKCS_ECDSA_P256_SHA256, PublicKeyData};
use ring::digest::{SHA256, digest};
use rustls::ServerConfig;
use rustls::crypto::ring::sign;
use rustls::pki_types::pem::{self, PemObject};
use rustls::pki_types::{CertificateDer, PrivateKeyDer, PrivatePkcs8KeyDer};
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::{CertifiedKey, SigningKey};

use crate::{ListenError, Pin, WatchedFiles, crypto};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
/// How long each certificate is the one in use.
const ROTATION_PERIOD: Duration = DAY.saturating_mul(7);
/// A certificate is valid this much before and after its period, for clocks that are wrong. Browsers allow 14
/// days in all.
const MARGIN: Duration = DAY.saturating_mul(3);

/// A key in PEM, for [`Certificates::pinned`]. It is ECDSA P-256, the one kind that every browser can pin.
pub fn new_server_key() -> String {
    KeyPair::generate_for(&PKCS_ECDSA_P256_SHA256).expect("the system gives random numbers").serialize_pem()
}

pub struct Certificates {
    resolver: Arc<dyn ResolvesServerCert>,
    rotation: Option<Arc<Rotation>>,
}

impl Certificates {
    /// Short-lived certificates for one permanent key, which a link pins.
    pub fn pinned(key_pem: &str) -> Result<Self, ListenError> {
        let key = KeyPair::from_pem(key_pem)?;
        let signer = sign::any_ecdsa_type(&PrivatePkcs8KeyDer::from(key.serialized_der()).into());
        let signer = signer.map_err(ListenError::Certificate)?;
        let rotation = Arc::new(Rotation { key, signer, issued: Mutex::default() });
        Ok(Self { resolver: rotation.clone(), rotation: Some(rotation) })
    }

    /// A chain that an authority has signed, and its key, both in PEM. Each handshake uses the files' current
    /// contents.
    pub fn from_files(chain_file: &Path, key_file: &Path) -> Result<Self, ListenError> {
        let files = WatchedFiles::read([chain_file.into(), key_file.into()]);
        let certified = load_certified_key(&files)?;
        Ok(Self { resolver: Arc::new(FileCertificates(Mutex::new((files, certified)))), rotation: None })
    }

    pub fn pin(&self) -> Option<Pin> {
        self.rotation.as_ref().map(|rotation| Pin::of(&rotation.key.subject_public_key_info()))
    }

    /// What a browser must be told to trust: the SHA-256 of the certificate in use and of the next, in hex.
    pub(super) fn hashes(&self) -> Vec<String> {
        let issued = self.rotation.iter().flat_map(|rotation| rotation.at(SystemTime::now()));
        issued.map(|certified| HEXLOWER.encode(digest(&SHA256, &certified.cert[0]).as_ref())).collect()
    }

    pub(crate) fn tls(&self, protocol: &[u8]) -> ServerConfig {
        let builder = crypto::configure(ServerConfig::builder_with_provider);
        let mut config = builder.with_no_client_auth().with_cert_resolver(self.resolver.clone());
        config.alpn_protocols = vec![protocol.to_vec()];
        config
    }
}

/// The files of a chain and its key, and the last pair in them that could be used.
#[derive(Debug)]
struct FileCertificates(Mutex<(WatchedFiles<2>, Arc<CertifiedKey>)>);

impl ResolvesServerCert for FileCertificates {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        let (files, certified) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if files.refresh() {
            match load_certified_key(files) {
                Ok(renewed) => {
                    tracing::info!("the certificate has been renewed");
                    *certified = renewed;
                }
                // Only one of the two files may have been replaced so far.
                Err(why) => tracing::warn!("the certificate stays as it was: {why}"),
            }
        }
        Some(certified.clone())
    }
}

fn load_certified_key(files: &WatchedFiles<2>) -> Result<Arc<CertifiedKey>, ListenError> {
    let [chain, key] = files.contents().map_err(ListenError::Unreadable)?;
    let [chain_file, key_file] = files.paths();
    let unreadable =
        |path: &Path, cause: pem::Error| ListenError::Pem { path: path.into(), cause: cause.to_string() };
    let chain: Vec<_> = CertificateDer::pem_slice_iter(chain)
        .collect::<Result<_, _>>()
        .map_err(|cause| unreadable(chain_file, cause))?;
    if chain.is_empty() {
        return Err(unreadable(chain_file, pem::Error::NoItemsFound));
    }
    let key = PrivateKeyDer::from_pem_slice(key).map_err(|cause| unreadable(key_file, cause))?;
    CertifiedKey::from_der(chain, key, &crypto::provider()).map(Arc::new).map_err(ListenError::Certificate)
}

#[derive(Debug)]
struct Rotation {
    key: KeyPair,
    signer: Arc<dyn SigningKey>,
    /// The issued certificates, each with the number of its period.
    issued: Mutex<Vec<(u32, Arc<CertifiedKey>)>>,
}

impl Rotation {
    /// The certificate in use, and the next.
    fn at(&self, now: SystemTime) -> [Arc<CertifiedKey>; 2] {
        let period =
            (now.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs() / ROTATION_PERIOD.as_secs()) as u32;
        let mut issued = self.issued.lock().unwrap_or_else(PoisonError::into_inner);
        let pair = [period, period + 1].map(|period| {
            let known = issued.iter().find(|(its_period, _)| *its_period == period);
            known.cloned().unwrap_or_else(|| (period, self.issue(period)))
        });
        *issued = pair.to_vec();
        pair.map(|(_, certified)| certified)
    }

    fn issue(&self, period: u32) -> Arc<CertifiedKey> {
        let start = UNIX_EPOCH + ROTATION_PERIOD * period;
        // Chromium refuses a certificate with no extension, such as a name.
        let mut params = CertificateParams::new(["gaggle.invalid".into()]).expect("the name is valid");
        params.not_before = (start - MARGIN).into();
        params.not_after = (start + ROTATION_PERIOD + MARGIN).into();
        params.distinguished_name.push(DnType::CommonName, "Gaggle");
        // Firefox refuses two certificates with the same issuer and serial number.
        params.serial_number = Some(getrandom::u64().expect("the system gives random numbers").into());
        let certificate = params.self_signed(&self.key).expect("the key was checked");
        Arc::new(CertifiedKey::new(vec![certificate.into()], self.signer.clone()))
    }
}

impl ResolvesServerCert for Rotation {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        self.at(SystemTime::now()).into_iter().next()
    }
}

#[cfg(test)]
mod tests {
    use rustls::client::danger::ServerCertVerifier;
    use rustls::pki_types::UnixTime;
    use rustls::server::ParsedCertificate;
    use wtransport::tls::Sha256Digest;
    use wtransport::tls::client::ServerHashVerification;

    use super::*;

    #[test]
    fn certificates_rotate_under_one_pin_and_suit_a_browser_that_asked_the_day_before() {
        let certificates = Certificates::pinned(&new_server_key()).unwrap();
        let rotation = certificates.rotation.as_ref().unwrap();
        let start = SystemTime::now();
        let mut used = Vec::new();
        for now in (0..28).map(|day| start + DAY * day) {
            let hash = |certified: Arc<CertifiedKey>| {
                digest(&SHA256, &certified.cert[0]).as_ref().try_into().unwrap()
            };
            let browser = ServerHashVerification::new(rotation.at(now).map(hash).map(Sha256Digest::new));

            let later = now + DAY;
            let leaf = rotation.at(later)[0].cert[0].clone();
            let time = UnixTime::since_unix_epoch(later.duration_since(UNIX_EPOCH).unwrap());
            browser.verify_server_cert(&leaf, &[], &"localhost".try_into().unwrap(), &[], time).unwrap();
            let key = ParsedCertificate::try_from(&leaf).unwrap().subject_public_key_info();
            assert_eq!(Some(Pin::of(&key)), certificates.pin());
            used.push(leaf);
        }
        used.dedup();
        assert!((4..=5).contains(&used.len()));
    }
}
