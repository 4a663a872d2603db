//! `SOURCEDB`, `TARGETDB`, `USERID` and their options.

use secrecy::SecretString;

use super::lower::Lowering;
use crate::diagnostic::{Diagnostic, Located};
use crate::plan::{Connection, Database, GroupName, Login, Password, url};
use crate::syntax::ast::{Argument, Statement, Text};

/// The parts of a connection, which may come in any order. Of two alike, the last wins.
#[derive(Default)]
pub(super) struct Logins {
    database: Option<Located<Database>>,
    url_password: Option<SecretString>,
    login: Option<Located<Login>>,
    /// From `user@database`.
    login_database: Option<Located<Database>>,
    password: Option<SecretString>,
}

impl Lowering<'_> {
    pub(super) fn login(&mut self, statement: &Statement) {
        let head = &statement.head;
        let is_bare = matches!(head.argument, Argument::None) && statement.options.is_empty();
        if is_bare && statement.is_whole {
            let error =
                Diagnostic::error("syntax", &head.at, format!("{} names no database", head.name));
            self.diagnostics.push(error.with_help("write a URL or a name after it"));
        }
        self.at_most_one(statement, &["USERID", "USERIDALIAS"]);
        self.at_most_one(statement, &["PASSWORD"]);
        let mut password = None;
        for clause in statement.clauses() {
            let Argument::Text(text) = &clause.argument else { continue };
            match clause.keyword.name {
                "SOURCEDB" | "TARGETDB" => self.logins.database = self.database(&text.value, text),
                "USERID" => self.user(text),
                "USERIDALIAS" => self.logins.start(Some(Login::Alias(text.value.clone())), text),
                "PASSWORD" => password = Some(text.value.as_str().into()),
                _ => {}
            }
        }
        self.logins.password = password.or(self.logins.password.take());
    }

    /// `user[/password][@database]`. A lone `/` leaves the login to the operating system.
    fn user(&mut self, text: &Text) {
        let (login, database) = match text.value.split_once('@') {
            // Quotes keep together a name such as "app@example.org".
            Some(_) if text.is_quoted => (text.value.as_str(), None),
            Some((user, _)) if user.contains('/') => {
                text.value.rsplit_once('@').map_or((user, None), |(l, d)| (l, Some(d)))
            }
            Some((user, database)) => (user, Some(database)),
            None => (text.value.as_str(), None),
        };
        let (user, password) = login.split_once('/').unwrap_or((login, ""));
        self.logins.start((login != "/").then(|| Login::User(user.to_owned())), text);
        self.logins.password = (!password.is_empty()).then(|| password.into());
        let name = |name: &str| Located::new(Database::Named(name.to_owned()), &text.at);
        self.logins.login_database = match database {
            Some(database) if url::is_url(database) => self.database(database, text),
            other => other.map(name),
        };
    }

    fn database(&mut self, written: &str, text: &Text) -> Option<Located<Database>> {
        self.logins.url_password = None;
        let database = if url::is_url(written) {
            let (url, password) = url::take_password(written);
            self.logins.url_password = password.map(SecretString::from);
            Database::Url(url)
        } else if text.holds_secret || written.contains('=') {
            let message = "this is neither a URL nor the name of a database";
            let error = Diagnostic::error("invalid-url", &text.at, message);
            self.diagnostics
                .push(error.with_help("write it like postgres://user@host:5432/database"));
            return None;
        } else {
            Database::Named(written.to_owned())
        };
        Some(Located::new(database, &text.at))
    }
}

impl Logins {
    fn start(&mut self, login: Option<Login>, text: &Text) {
        self.login = login.map(|login| Located::new(login, &text.at));
        self.login_database = None;
        self.password = None;
    }

    pub fn finish(self, group: &GroupName) -> Connection {
        let database = self.database.or(self.login_database);
        let user = match (&self.login, &database) {
            (Some(Located { value: Login::User(user), .. }), _) => Some(user.clone()),
            (_, Some(Located { value: Database::Url(url), .. })) => url::user(url),
            _ => None,
        };
        let owner = user.as_deref().unwrap_or(group.as_str());
        let password =
            self.password.or(self.url_password).map(|written| Password::new(owner, written));
        Connection { database, login: self.login, password }
    }
}
