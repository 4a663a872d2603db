//! Which database a process opens, and as whom.

use secrecy::SecretString;
use serde::{Deserialize, Serialize};

use crate::diagnostic::Located;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Connection {
    /// From `SOURCEDB`, `TARGETDB` or `USERID user@name`.
    pub database: Option<Located<Database>>,
    pub login: Option<Located<Login>>,
    /// From `PASSWORD`, else from the URL.
    pub password: Option<Password>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Database {
    /// Holds no password: that moves to [`Connection::password`].
    Url(String),
    /// A name that the site defines.
    Named(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Login {
    User(String),
    Alias(String),
}

/// A password, which is never serialised: a saved plan names an environment variable instead.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Password {
    pub variable: String,
    #[serde(skip)]
    pub written: Option<SecretString>,
}

impl Password {
    pub(crate) const PREFIX: &str = "RGG_PASSWORD_";

    /// `owner` is the user, or the group if there is none.
    pub fn new(owner: &str, written: SecretString) -> Self {
        let spell = |c: char| if c.is_ascii_alphanumeric() { c.to_ascii_uppercase() } else { '_' };
        let owner: String = owner.chars().map(spell).collect();
        Self { variable: format!("{}{owner}", Self::PREFIX), written: Some(written) }
    }

    pub(crate) fn has_usual_variable(&self) -> bool {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '_';
        self.variable.starts_with(Self::PREFIX) && self.variable.chars().all(is_plain)
    }
}

/// Leaves the secret out, so that a plan equals its saved form.
impl PartialEq for Password {
    fn eq(&self, other: &Self) -> bool {
        self.variable == other.variable
    }
}
