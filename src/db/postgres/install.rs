//! The publication and the triggers that one Extract needs.

use std::collections::BTreeSet;

use sqlx::postgres::PgArguments;

use super::session::Session;
use super::{MARK_PREFIX, catalog, literal, qualified};
use crate::db::{Error, Result, Wanted, comma_separated, joined, quote};
use crate::name::TableName;
use crate::plan::Identifier;

/// Waiting for a lock makes the application's writes queue up behind, so give up and try later.
const BEGIN: &str = "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = '1s';";

pub async fn published_tables(session: &mut Session, publication: &str) -> Result<Vec<TableName>> {
    const SQL: &str = "
        SELECT n.nspname::text, c.relname::text
        FROM pg_publication p JOIN pg_publication_rel r ON r.prpubid = p.oid
        JOIN pg_class c ON c.oid = r.prrelid JOIN pg_namespace n ON n.oid = c.relnamespace
        WHERE p.pubname = $1";
    let rows: Vec<(String, String)> = session.rows(SQL, &[publication]).await?;
    Ok(rows.into_iter().map(|(schema, table)| TableName::new(schema, table)).collect())
}

/// Makes the publication `name` hold exactly `tables`. After an error the connection is of no use.
pub async fn publish(session: &mut Session, name: &str, tables: &[Wanted]) -> Result<Vec<String>> {
    let published: BTreeSet<TableName> =
        published_tables(session, name).await?.into_iter().collect();
    let wanted: BTreeSet<&TableName> = tables.iter().map(|wanted| &wanted.table.name).collect();
    let added: Vec<&Wanted> =
        tables.iter().filter(|wanted| !published.contains(&wanted.table.name)).collect();
    let removed: Vec<&TableName> =
        published.iter().filter(|table| !wanted.contains(table)).collect();
    let exists = publication_exists(session, name).await?;
    let mut notes = Vec::new();
    if exists && added.is_empty() && removed.is_empty() {
        return Ok(notes);
    }

    session.run(BEGIN).await?;
    if !exists {
        session.require_create("create a publication").await?;
        // From 18 on, the application's updates fail if an identity holds a column that is not published.
        let generated =
            if session.major_version >= 18 { ", publish_generated_columns = stored" } else { "" };
        session
            .run(format!(
                "CREATE PUBLICATION {name} WITH (publish_via_partition_root = true{generated})"
            ))
            .await?;
        notes.push(format!("created the publication {name}"));
    }
    for wanted in &added {
        let table = catalog::describe(session, &wanted.table.name).await?;
        let sql_name = table.sql_name();
        if exists {
            // No writer is then part-way through a transaction that would be captured in part.
            session.run(format!("LOCK TABLE {sql_name} IN SHARE MODE")).await?;
        }
        if wanted.must_be_empty
            && !session
                .fetch(format!("SELECT FROM {sql_name} LIMIT 1"), PgArguments::default())
                .await?
                .is_empty()
        {
            return Err(wanted.rows_were_missed());
        }
        session.run(format!("ALTER PUBLICATION {name} ADD TABLE {sql_name}")).await?;
    }
    for table in &removed {
        session
            .run(format!("ALTER PUBLICATION {name} DROP TABLE ONLY {}", qualified(table)))
            .await?;
    }
    session.run("COMMIT").await?;
    Ok(notes)
}

pub async fn require_ownership(session: &mut Session, table: &TableName) -> Result<()> {
    const SQL: &str = "
        SELECT pg_has_role(relowner, 'USAGE'), relowner::regrole::text
        FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE nspname = $1 AND relname = $2";
    let (is_owner, owner): (bool, String) =
        session.row(SQL, &[&table.schema, &table.table]).await?;
    if is_owner {
        return Ok(());
    }
    let user = &session.user;
    Err(Error::fatal(format!("the login {user} may not publish {table}, which belongs to {owner}"))
        .with_help(format!(
            "run: GRANT {owner} TO {0}; or: ALTER TABLE {1} OWNER TO {0};",
            quote(user),
            qualified(table)
        )))
}

/// The log does not name the role, so a statement trigger writes a mark ahead of each of its writes.
/// It goes on partitions and parents too, since only the table that a statement names fires one.
pub async fn mark_users(
    session: &mut Session,
    name: &str,
    users: &[Identifier],
) -> Result<Vec<String>> {
    let is_user = |user: &Identifier| match user.quoted {
        true => format!("session_user = {}", literal(&user.text)),
        false => format!("lower(session_user::text) = {}", literal(&user.text.to_lowercase())),
    };
    let condition = joined(users.iter().map(is_user), " OR ");
    // Named for the users, so that a changed list shows.
    let function = format!("mark_{:08x}", crc32fast::hash(condition.as_bytes()));
    const FUNCTIONS: &str =
        "SELECT proname::text FROM pg_proc WHERE pronamespace = to_regnamespace($1)";
    let installed: Vec<(String,)> = session.rows(FUNCTIONS, &[name]).await?;
    let is_current = installed.iter().any(|(installed,)| *installed == function);

    let (mut script, mut notes) = (String::new(), Vec::new());
    if !installed.is_empty() && !is_current {
        script += &format!("DROP SCHEMA {name} CASCADE;");
        notes.push("dropped the triggers of the earlier EXCLUDEUSER".to_owned());
    }
    if !users.is_empty() {
        if !is_current {
            script += &format!(
                "CREATE SCHEMA {name};
                 CREATE FUNCTION {name}.{function}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                   PERFORM pg_catalog.pg_logical_emit_message(
                     true, '{MARK_PREFIX}', pg_catalog.json_build_object('user', session_user)::text);
                   RETURN NULL;
                 END $$;"
            );
        }
        const UNMARKED: &str = "
            WITH RECURSIVE published AS (
                SELECT prrelid AS oid FROM pg_publication_rel JOIN pg_publication p ON p.oid = prpubid WHERE pubname = $1
            ), related AS (
                SELECT oid FROM published UNION SELECT relid::oid FROM published, pg_partition_tree(oid)
                UNION SELECT inhparent FROM related JOIN pg_inherits ON inhrelid = oid
            )
            SELECT oid::regclass::text FROM related WHERE NOT EXISTS (
                SELECT FROM pg_trigger t JOIN pg_proc f ON f.oid = t.tgfoid
                WHERE t.tgrelid = related.oid AND t.tgname = $1 AND f.proname = $2)
            ORDER BY 1";
        let tables: Vec<(String,)> = session.rows(UNMARKED, &[name, &function]).await?;
        for (table,) in &tables {
            script += &format!(
                "CREATE TRIGGER {name} BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE ON {table}
                   FOR EACH STATEMENT WHEN ({condition}) EXECUTE FUNCTION {name}.{function}();
                 ALTER TABLE {table} ENABLE ALWAYS TRIGGER {name};"
            );
        }
        if !tables.is_empty() {
            let tables = comma_separated(tables.iter().map(|(table,)| table));
            notes.push(format!("for EXCLUDEUSER, created the trigger {name} on {tables}"));
        }
    }
    if !script.is_empty() {
        session.run(format!("{BEGIN} {script} COMMIT")).await?;
    }
    Ok(notes)
}

pub async fn remove(session: &mut Session, name: &str) -> Result<Vec<String>> {
    let mut notes = Vec::new();
    if publication_exists(session, name).await? {
        session.run(format!("{BEGIN} DROP PUBLICATION {name}; COMMIT")).await?;
        notes.push(format!("dropped the publication {name}"));
    }
    if session.row::<(bool,)>("SELECT to_regnamespace($1) IS NOT NULL", &[name]).await?.0 {
        session.run(format!("{BEGIN} DROP SCHEMA {name} CASCADE; COMMIT")).await?;
        notes.push(format!("dropped the schema {name} and the triggers for EXCLUDEUSER"));
    }
    Ok(notes)
}

async fn publication_exists(session: &mut Session, name: &str) -> Result<bool> {
    Ok(session
        .row::<(bool,)>("SELECT EXISTS (SELECT FROM pg_publication WHERE pubname = $1)", &[name])
        .await?
        .0)
}
