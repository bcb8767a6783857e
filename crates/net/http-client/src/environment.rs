//! What the operator, rather than the game, decides.

use std::collections::BTreeMap;

/// It has no `Debug`, so that no secret is printed by mistake.
#[derive(Clone, Default)]
pub struct HttpEnvironment {
    /// Each secret's value, by its name without `GAGGLE_SECRET_`.
    pub secrets: BTreeMap<String, String>,
    /// The host patterns that may have addresses that are not public.
    pub private_hosts: Vec<String>,
    /// DER certificates to trust instead of the system's.
    pub root_certificates: Option<Vec<Vec<u8>>>,
}

impl HttpEnvironment {
    pub(crate) fn from_variables(variables: impl Iterator<Item = (String, String)>) -> Self {
        let mut environment = Self::default();
        for (variable, value) in variables {
            if let Some(name) = variable.strip_prefix("GAGGLE_SECRET_") {
                environment.secrets.insert(name.to_owned(), value);
            } else if variable == "GAGGLE_HTTP_PRIVATE_HOSTS" {
                environment.private_hosts = value.split(',').map(|host| host.trim().to_lowercase()).collect();
            }
        }
        environment
    }

    /// The value is trimmed, because one that was read from a file often ends in a line break.
    pub(crate) fn secret(&self, name: &str) -> Option<&str> {
        self.secrets.get(name).map(|value| value.trim()).filter(|value| !value.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_and_private_hosts_are_read_from_their_variables() {
        let variables = [
            ("GAGGLE_SECRET_KEY", "abc\n"),
            ("GAGGLE_SECRET_EMPTY", ""),
            ("GAGGLE_HTTP_PRIVATE_HOSTS", "Scores:8080, [::1]"),
            ("HOME", "/home"),
        ];
        let environment = HttpEnvironment::from_variables(
            variables.into_iter().map(|(name, value)| (name.into(), value.into())),
        );
        assert_eq!(["KEY", "EMPTY", "HOME"].map(|name| environment.secret(name)), [Some("abc"), None, None]);
        assert_eq!(environment.private_hosts, ["scores:8080", "[::1]"]);
    }
}
