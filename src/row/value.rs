//! One column's value.

use std::borrow::Cow;
use std::fmt;

use bytes::Bytes;

use super::time;

/// A value, which means the same without the database it came from.
///
/// `==` is identity, so `1.0` is not `1.00`. [`super::same`] compares meaning.
#[derive(Debug, Clone)]
pub enum Value {
    /// The image does not hold this column. That is not NULL.
    Absent,
    Null,
    Boolean(bool),
    Integer(i64),
    Float(f64),
    /// Plain digits with no exponent, or `NaN`, `Infinity` or `-Infinity`.
    Decimal(Bytes),
    /// A string, or the text form of a type that rgg does not look inside.
    Text(Bytes),
    Blob(Bytes),
    /// Days from 2000-01-01. The least and greatest values are the infinities.
    Date(i32),
    /// Microseconds from 2000-01-01 00:00 in no zone, with infinities as for a date.
    Timestamp(i64),
    /// The same, in UTC.
    Instant(i64),
}

impl Value {
    /// Longer values are cut short in messages.
    const SHOWN_BYTES: usize = 200;

    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into().into())
    }

    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Absent)
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    /// This value, or `other` if it is absent.
    pub fn or<'a>(&'a self, other: &'a Self) -> &'a Self {
        if self.is_absent() { other } else { self }
    }

    /// Roughly the bytes of memory that the value keeps in use.
    pub fn weight(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::Decimal(bytes) | Self::Text(bytes) | Self::Blob(bytes) => bytes.len(),
                _ => 0,
            }
    }

    /// The exact text form, which [`super::parse`] reads back. NULL and absent have none.
    pub fn to_text(&self) -> Option<Cow<'_, [u8]>> {
        let text = match self {
            Self::Absent | Self::Null => return None,
            Self::Decimal(bytes) | Self::Text(bytes) => return Some(Cow::Borrowed(bytes)),
            Self::Boolean(boolean) => boolean.to_string(),
            Self::Integer(integer) => integer.to_string(),
            Self::Float(f64::INFINITY) => "Infinity".to_owned(),
            Self::Float(f64::NEG_INFINITY) => "-Infinity".to_owned(),
            Self::Float(float) => format!("{float:?}"),
            Self::Blob(bytes) => format!("\\x{}", hex::encode(bytes)),
            Self::Date(days) => time::show_date(*days),
            Self::Timestamp(micros) => time::show_timestamp(*micros, ""),
            Self::Instant(micros) => time::show_timestamp(*micros, "+00:00"),
        };
        Some(Cow::Owned(text.into_bytes()))
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Absent, Self::Absent) | (Self::Null, Self::Null) => true,
            (Self::Boolean(a), Self::Boolean(b)) => a == b,
            (Self::Float(a), Self::Float(b)) => a.to_bits() == b.to_bits(),
            (Self::Date(a), Self::Date(b)) => a == b,
            (Self::Integer(a), Self::Integer(b))
            | (Self::Timestamp(a), Self::Timestamp(b))
            | (Self::Instant(a), Self::Instant(b)) => a == b,
            (Self::Decimal(a), Self::Decimal(b))
            | (Self::Text(a), Self::Text(b))
            | (Self::Blob(a), Self::Blob(b)) => a == b,
            _ => false,
        }
    }
}

/// Shows the value on one line, much as SQL writes it. `{}` shortens a long one; `{:#}` does not.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(text) = self.to_text() else {
            return f.write_str(if self.is_null() { "NULL" } else { "(absent)" });
        };
        let length = if f.alternate() { text.len() } else { text.len().min(Self::SHOWN_BYTES) };
        let shown = String::from_utf8_lossy(&text[..length]);
        let cut = if length < text.len() { "…" } else { "" };
        if matches!(self, Self::Boolean(_) | Self::Integer(_) | Self::Float(_) | Self::Decimal(_)) {
            return write!(f, "{shown}{cut}");
        }
        f.write_str("'")?;
        for character in shown.chars() {
            match character {
                '\'' => f.write_str("''")?,
                _ if character.is_control() => write!(f, "{}", character.escape_debug())?,
                _ => write!(f, "{character}")?,
            }
        }
        write!(f, "{cut}'")
    }
}
