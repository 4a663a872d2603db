//! Values in PostgreSQL's binary input format, for array parameters and COPY.

use sqlx::encode::IsNull;
use sqlx::error::BoxDynError;
use sqlx::postgres::types::Oid;
use sqlx::postgres::{PgArgumentBuffer, PgTypeInfo};
use sqlx::{Encode, Postgres, Type};

use crate::db::{Error, ErrorKind, Result};
use crate::row::{ColumnType, Value, narrow};

/// The type in which a column's values are sent.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wire {
    Bool,
    Int2,
    Int4,
    Int8,
    Float4,
    Float8,
    Numeric,
    Text,
    Bytea,
    Date,
    Timestamp,
    TimestampTz,
    Uuid,
    Jsonb,
}

impl Wire {
    /// A type that rgg does not look inside goes as text, for the server to cast.
    pub fn of(kind: &ColumnType) -> Self {
        match kind {
            ColumnType::Boolean => Self::Bool,
            ColumnType::Integer { bits: 16 } => Self::Int2,
            ColumnType::Integer { bits: 32 } => Self::Int4,
            ColumnType::Integer { .. } => Self::Int8,
            ColumnType::Float { bits: 32 } => Self::Float4,
            ColumnType::Float { .. } => Self::Float8,
            ColumnType::Decimal(_) => Self::Numeric,
            ColumnType::Blob => Self::Bytea,
            ColumnType::Date => Self::Date,
            ColumnType::Timestamp { zoned: false, .. } => Self::Timestamp,
            ColumnType::Timestamp { zoned: true, .. } => Self::TimestampTz,
            _ => Self::Text,
        }
    }

    /// The type's name, its number and the number of its array type.
    fn identity(self) -> (&'static str, u32, u32) {
        match self {
            Self::Bool => ("bool", 16, 1000),
            Self::Int2 => ("int2", 21, 1005),
            Self::Int4 => ("int4", 23, 1007),
            Self::Int8 => ("int8", 20, 1016),
            Self::Float4 => ("float4", 700, 1021),
            Self::Float8 => ("float8", 701, 1022),
            Self::Numeric => ("numeric", 1700, 1231),
            Self::Text => ("text", 25, 1009),
            Self::Bytea => ("bytea", 17, 1001),
            Self::Date => ("date", 1082, 1182),
            Self::Timestamp => ("timestamp", 1114, 1115),
            Self::TimestampTz => ("timestamptz", 1184, 1185),
            Self::Uuid => ("uuid", 2950, 2951),
            Self::Jsonb => ("jsonb", 3802, 3807),
        }
    }

    pub fn name(self) -> &'static str {
        self.identity().0
    }

    /// Appends the value's length and bytes. An absent value is sent as NULL.
    pub fn put(self, out: &mut Vec<u8>, value: &Value) -> Result<()> {
        if value.is_null() || value.is_absent() {
            out.extend_from_slice(&(-1_i32).to_be_bytes());
            return Ok(());
        }
        let start = out.len();
        out.extend_from_slice(&[0; 4]);
        let length =
            self.put_bytes(out, value).and_then(|()| i32::try_from(out.len() - start - 4).ok());
        let misfit =
            || Error::new(ErrorKind::Rejected, format!("{value} does not fit {}", self.name()));
        out[start..start + 4].copy_from_slice(&length.ok_or_else(misfit)?.to_be_bytes());
        Ok(())
    }

    fn put_bytes(self, out: &mut Vec<u8>, value: &Value) -> Option<()> {
        match (self, value) {
            (Self::Bool, Value::Boolean(boolean)) => out.push((*boolean).into()),
            (Self::Int2, Value::Integer(n)) => out.extend(i16::try_from(*n).ok()?.to_be_bytes()),
            (Self::Int4, Value::Integer(n)) => out.extend(i32::try_from(*n).ok()?.to_be_bytes()),
            (Self::Int8, Value::Integer(n))
            | (Self::Timestamp, Value::Timestamp(n))
            | (Self::TimestampTz, Value::Instant(n)) => out.extend(n.to_be_bytes()),
            (Self::Float4, Value::Float(float)) => out.extend(narrow(*float).to_be_bytes()),
            (Self::Float8, Value::Float(float)) => out.extend(float.to_be_bytes()),
            (Self::Date, Value::Date(days)) => out.extend(days.to_be_bytes()),
            (Self::Numeric, Value::Decimal(text)) => put_numeric(out, text)?,
            (Self::Text, Value::Text(bytes)) | (Self::Bytea, Value::Blob(bytes)) => {
                out.extend_from_slice(bytes)
            }
            (Self::Uuid, Value::Text(text)) => {
                out.extend(uuid::Uuid::try_parse_ascii(text).ok()?.as_bytes())
            }
            (Self::Jsonb, Value::Text(text)) => {
                const JSONB_VERSION: u8 = 1;
                out.push(JSONB_VERSION);
                out.extend_from_slice(text);
            }
            _ => return None,
        }
        Some(())
    }
}

/// A count of base-10,000 digits, the first one's weight, a sign, the scale, and the digits.
fn put_numeric(out: &mut Vec<u8>, text: &[u8]) -> Option<()> {
    let (sign, magnitude): (u16, &[u8]) = match text {
        b"NaN" => (0xc000, b""),
        b"Infinity" => (0xd000, b""),
        b"-Infinity" => (0xf000, b""),
        [b'-', magnitude @ ..] => (0x4000, magnitude),
        _ => (0, text),
    };
    let mut parts = magnitude.splitn(2, |byte| *byte == b'.');
    let (whole, fraction) = (parts.next()?, parts.next().unwrap_or_default());
    if !whole.iter().chain(fraction).all(u8::is_ascii_digit) {
        return None;
    }
    let whole_digits = whole.len().div_ceil(4);
    out.extend(u16::try_from(whole_digits + fraction.len().div_ceil(4)).ok()?.to_be_bytes());
    out.extend(i16::try_from(whole_digits as i64 - 1).ok()?.to_be_bytes());
    out.extend(sign.to_be_bytes());
    out.extend(u16::try_from(fraction.len()).ok()?.to_be_bytes());
    let value =
        |digits: &[u8]| digits.iter().fold(0_u16, |n, digit| n * 10 + u16::from(digit - b'0'));
    out.extend(whole.rchunks(4).rev().flat_map(|digits| value(digits).to_be_bytes()));
    let padded = |digits: &[u8]| value(digits) * 10_u16.pow(4 - digits.len() as u32);
    out.extend(fraction.chunks(4).flat_map(|digits| padded(digits).to_be_bytes()));
    Some(())
}

/// An array parameter, already encoded.
pub struct Array {
    wire: Wire,
    bytes: Vec<u8>,
}

impl Array {
    pub fn new<'a>(wire: Wire, values: impl ExactSizeIterator<Item = &'a Value>) -> Result<Self> {
        let (dimensions, may_hold_nulls, lower_bound) = (1, 1, 1);
        let header =
            [dimensions, may_hold_nulls, wire.identity().1, values.len() as u32, lower_bound];
        let mut bytes = Vec::with_capacity(20 + values.len() * 12);
        bytes.extend(header.into_iter().flat_map(u32::to_be_bytes));
        values.into_iter().try_for_each(|value| wire.put(&mut bytes, value))?;
        Ok(Self { wire, bytes })
    }
}

impl Type<Postgres> for Array {
    fn type_info() -> PgTypeInfo {
        <Vec<String> as Type<Postgres>>::type_info()
    }
}

impl Encode<'_, Postgres> for Array {
    fn encode_by_ref(
        &self,
        buffer: &mut PgArgumentBuffer,
    ) -> std::result::Result<IsNull, BoxDynError> {
        buffer.extend_from_slice(&self.bytes);
        Ok(IsNull::No)
    }

    fn produces(&self) -> Option<PgTypeInfo> {
        Some(PgTypeInfo::with_oid(Oid(self.wire.identity().2)))
    }
}
