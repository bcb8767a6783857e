//! Decides where a request, and each secret, may go.

use gaggle_world::http::HttpSettings;
use url::Url;

use crate::environment::HttpEnvironment;
use crate::error::HttpError;
use crate::hosts;
use crate::redactor::Redactor;

pub(crate) struct Policy<'a> {
    pub settings: &'a HttpSettings,
    pub environment: &'a HttpEnvironment,
}

impl Policy<'_> {
    /// Addresses are checked later, by the resolver.
    pub fn check_url(&self, url: &Url) -> Result<(), HttpError> {
        if !matches!(url.scheme(), "http" | "https") {
            return Err(HttpError::Scheme);
        }
        if !url.username().is_empty() || url.password().is_some() {
            return Err(HttpError::UserInfo);
        }
        if !hosts::matches_any(&self.settings.hosts, url) {
            return Err(HttpError::UnlistedHost(hosts::pattern_for(url)));
        }
        Ok(())
    }

    pub fn check_secret(&self, name: &str, url: &Url) -> Result<(), HttpError> {
        let pattern = self.host_of(name)?;
        if !hosts::matches(pattern, url) {
            return Err(HttpError::SecretHost { name: name.to_owned(), pattern: pattern.to_owned() });
        }
        if url.scheme() != "https" && !hosts::matches_any(&self.environment.private_hosts, url) {
            return Err(HttpError::UnencryptedSecret { name: name.to_owned(), host: pattern.to_owned() });
        }
        Ok(())
    }

    /// The value of a declared secret.
    pub fn secret(&self, name: &str) -> Result<&str, HttpError> {
        self.host_of(name)?;
        self.environment.secret(name).ok_or_else(|| HttpError::UnsetSecret(name.to_owned()))
    }

    /// Covers every declared secret, since a server can repeat one from an earlier request.
    pub fn redactor(&self) -> Redactor {
        Redactor::new(self.settings.secrets.iter().filter_map(|(name, _)| self.environment.secret(name)))
    }

    fn host_of(&self, name: &str) -> Result<&str, HttpError> {
        let declaration = self.settings.secrets.iter().find(|(declared, _)| declared == name);
        declaration.map(|(_, host)| host.as_str()).ok_or_else(|| HttpError::UndeclaredSecret(name.to_owned()))
    }
}
