//! Table definitions, from the system catalogs.

use super::qualified;
use super::session::Session;
use crate::db::{Result, joined};
use crate::name::TableName;
use crate::row::{BeforeImage, Column, ColumnType, KeyStrength, TableDef, UniqueKey};

/// A table with the details that only PostgreSQL's own code needs.
pub struct Table {
    pub definition: TableDef,
    /// One for each column of the definition.
    pub attributes: Vec<Attribute>,
    pub is_partitioned: bool,
    pub is_logged: bool,
}

#[derive(Debug, Clone)]
pub struct Attribute {
    /// The type under any domains, without a length, as SQL writes it.
    pub base_type: String,
    /// The type as pgoutput reports it, which knows no domain's length.
    pub logged_kind: ColumnType,
    pub is_enum: bool,
    pub is_virtual: bool,
    /// Its collation takes different strings as equal.
    pub is_loosely_collated: bool,
}

impl Table {
    /// The table as a statement names it: with its partitions, and without inheriting tables.
    pub fn sql_name(&self) -> String {
        let only = if self.is_partitioned { "" } else { "ONLY " };
        format!("{only}{}", qualified(&self.definition.name))
    }
}

pub async fn table_names(session: &mut Session) -> Result<Vec<TableName>> {
    const SQL: &str = "
        SELECT n.nspname::text, c.relname::text
        FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
        WHERE c.relkind IN ('r', 'p') AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
          AND NOT (n.nspname = 'rgg' AND c.relname IN ('rgg_checkpoint', 'rgg_route'))
        ORDER BY 1, 2";
    let rows: Vec<(String, String)> = session.rows(SQL, &[]).await?;
    Ok(rows.into_iter().map(|(schema, table)| TableName::new(schema, table)).collect())
}

/// Each partition, with each table above it.
pub async fn partitions(session: &mut Session) -> Result<Vec<(TableName, TableName)>> {
    const SQL: &str = "
        SELECT n.nspname::text, c.relname::text, pn.nspname::text, p.relname::text
        FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace, pg_partition_ancestors(c.oid) above
        JOIN pg_class p ON p.oid = above.relid JOIN pg_namespace pn ON pn.oid = p.relnamespace
        WHERE c.relispartition AND c.relkind IN ('r', 'p') AND p.oid <> c.oid";
    let rows: Vec<(String, String, String, String)> = session.rows(SQL, &[]).await?;
    Ok(rows
        .into_iter()
        .map(|row| (TableName::new(row.0, row.1), TableName::new(row.2, row.3)))
        .collect())
}

pub async fn describe(session: &mut Session, name: &TableName) -> Result<Table> {
    let relation = qualified(name);
    let (columns, attributes): (Vec<Column>, Vec<Attribute>) =
        columns(session, &relation).await?.into_iter().unzip();

    const KEYS: &str = "
        SELECT ARRAY(SELECT a.attname::text FROM pg_attribute a
                     WHERE a.attrelid = i.indrelid AND a.attnum = ANY ((i.indkey::int2[])[0:i.indnkeyatts - 1])
                     ORDER BY a.attnum),
               i.indisprimary, i.indimmediate, i.indisreplident
        FROM pg_index i
        WHERE i.indrelid = $1::regclass AND i.indisunique AND i.indisvalid
          AND i.indpred IS NULL AND i.indexprs IS NULL
        ORDER BY i.indisprimary DESC, i.indexrelid::regclass::text";
    let indexes: Vec<(Vec<String>, bool, bool, bool)> = session.rows(KEYS, &[&relation]).await?;

    // The table itself comes first, then its partitions.
    const FAMILY: &str = "
        SELECT c.oid::regclass::text, c.relreplident::text, c.relkind = 'p', c.relpersistence = 'p',
               EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid AND tgenabled IN ('A', 'R') AND tgname !~ '^rgg_')
               OR EXISTS (SELECT FROM pg_rewrite WHERE ev_class = c.oid AND ev_enabled IN ('A', 'R'))
        FROM pg_class c
        WHERE c.oid = $1::regclass OR c.oid IN (SELECT relid FROM pg_partition_tree($1::regclass) WHERE isleaf)
        ORDER BY c.oid <> $1::regclass, 1";
    let family: Vec<(String, String, bool, bool, bool)> =
        session.rows(FAMILY, &[&relation]).await?;
    let (_, identity, is_partitioned, is_logged, _) = family.first().cloned().unwrap_or_default();

    // A partition logs by its own replica identity, whatever its root says.
    let partial: Vec<_> = family.iter().filter(|member| member.1 != "f").collect();
    let identity = partial.first().map_or(identity, |member| member.1.clone());
    let logged =
        indexes.iter().find(|(_, is_primary, is_immediate, is_identity)| match identity.as_str() {
            "d" => *is_primary && *is_immediate,
            "i" => *is_identity,
            _ => false,
        });
    let logged = logged.filter(|_| partial.iter().all(|member| member.1 == identity));
    let before_image = match identity.as_str() {
        "f" => BeforeImage::Whole,
        _ => BeforeImage::Columns(logged.map(|index| index.0.clone()).unwrap_or_default()),
    };
    let cures =
        family.iter().map(|member| format!("ALTER TABLE {} REPLICA IDENTITY FULL;", member.0));

    let is_nullable =
        |name: &String| columns.iter().any(|column| column.name == *name && column.nullable);
    let keys = indexes.iter().map(|(names, _, is_immediate, _)| UniqueKey {
        columns: names.clone(),
        strength: match is_immediate {
            _ if names.iter().any(is_nullable) => KeyStrength::Nullable,
            true => KeyStrength::Strict,
            false => KeyStrength::Deferrable,
        },
    });
    let definition = TableDef {
        name: name.clone(),
        keys: keys.collect(),
        columns,
        before_image,
        whole_image_statement: Some(joined(cures, " ")),
        observes_order: family.iter().any(|member| member.4),
    };
    Ok(Table { definition, attributes, is_partitioned, is_logged })
}

async fn columns(session: &mut Session, relation: &str) -> Result<Vec<(Column, Attribute)>> {
    const SQL: &str = "
        WITH RECURSIVE layer AS (
            SELECT attnum, atttypid AS type, atttypmod AS modifier
            FROM pg_attribute WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped
            UNION ALL
            SELECT attnum, typbasetype, typtypmod FROM layer JOIN pg_type t ON t.oid = type AND typtype = 'd'
        )
        SELECT a.attname::text, t.typname::text, t.typnamespace = 'pg_catalog'::regnamespace,
               layer.modifier, a.atttypmod, format_type(t.oid, -1), t.typtype = 'e',
               NOT a.attnotnull, a.attgenerated::text,
               EXISTS (SELECT FROM pg_collation WHERE oid = a.attcollation AND NOT collisdeterministic),
               a.atttypid <> t.oid
               OR EXISTS (SELECT FROM pg_constraint
                          WHERE conrelid = a.attrelid AND contype = 'c' AND a.attnum = ANY (conkey))
               OR EXISTS (SELECT FROM pg_index
                          WHERE indrelid = a.attrelid AND (indisunique OR indisexclusion) AND NOT indisprimary
                            AND (a.attnum = ANY (indkey) OR indexprs IS NOT NULL OR indpred IS NOT NULL))
        FROM layer
        JOIN pg_type t ON t.oid = layer.type AND t.typtype <> 'd'
        JOIN pg_attribute a ON a.attrelid = $1::regclass AND a.attnum = layer.attnum
        ORDER BY a.attnum";
    type Found = (String, String, bool, i32, i32, String, bool, bool, String, bool, bool);
    let rows: Vec<Found> = session.rows(SQL, &[relation]).await?;
    let describe = |found: Found| {
        let (
            name,
            type_name,
            is_built_in,
            modifier,
            own_modifier,
            base_type,
            is_enum,
            nullable,
            generated,
            is_loosely_collated,
            constrained,
        ) = found;
        let kind = column_type(&type_name, is_built_in, modifier);
        let logged_kind = column_type(&type_name, is_built_in, own_modifier);
        (
            Column { name, kind, nullable, generated: !generated.is_empty(), constrained },
            Attribute {
                base_type,
                logged_kind,
                is_enum,
                is_virtual: generated == "v",
                is_loosely_collated,
            },
        )
    };
    Ok(rows.into_iter().map(describe).collect())
}

/// `modifier` is the type modifier, or -1.
pub fn column_type(name: &str, is_built_in: bool, modifier: i32) -> ColumnType {
    // Lengths are stored with the size of a value's header added.
    let length = u32::try_from(modifier.saturating_sub(4)).ok();
    let timestamp = |zoned| ColumnType::Timestamp {
        zoned,
        fraction_digits: u8::try_from(modifier).unwrap_or(6),
    };
    match (if is_built_in { name } else { "" }, length) {
        ("bool", _) => ColumnType::Boolean,
        ("int2", _) => ColumnType::Integer { bits: 16 },
        ("int4", _) => ColumnType::Integer { bits: 32 },
        ("int8", _) => ColumnType::Integer { bits: 64 },
        ("float4", _) => ColumnType::Float { bits: 32 },
        ("float8", _) => ColumnType::Float { bits: 64 },
        // The precision is in the upper half, and the scale is the lowest 11 bits, signed.
        ("numeric", _) => ColumnType::Decimal(
            length.map(|packed| ((packed >> 16) as u16, ((packed as i16) << 5) >> 5)),
        ),
        ("text" | "varchar", max_characters) => ColumnType::Text { max_characters },
        ("bpchar", Some(characters)) => ColumnType::Padded { characters },
        ("bytea", _) => ColumnType::Blob,
        ("date", _) => ColumnType::Date,
        ("timestamp", _) => timestamp(false),
        ("timestamptz", _) => timestamp(true),
        _ => ColumnType::Other(name.to_owned()),
    }
}
