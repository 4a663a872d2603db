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

/// Leaves the secret out, so that a plan equals its saved form.
impl PartialEq for Password {
    fn eq(&self, other: &Self) -> bool {
        self.variable == other.variable
    }
}
