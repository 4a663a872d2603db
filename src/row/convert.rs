//! Exact conversion of a value to a column's type: the same value, or an error.

use bigdecimal::{BigDecimal, ToPrimitive, Zero};
use bytes::Bytes;

use super::compare::Number;
use super::time::{MICROS_PER_DAY, Moment, is_ordinary_day};
use super::{Affinity, ColumnType, Value};

/// A value that a column cannot hold exactly.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{value} does not fit {kind}")]
pub struct Misfit {
    pub value: Value,
    pub kind: ColumnType,
}

/// Reads the text that PostgreSQL prints for a column of this type. `text` lies within `buffer`,
/// which the value may share.
#[inline]
pub fn parse(text: &[u8], buffer: &Bytes, kind: &ColumnType) -> Result<Value, Misfit> {
    let string = || std::str::from_utf8(text).ok();
    let parsed = match kind {
        ColumnType::Text { .. }
        | ColumnType::Padded { .. }
        | ColumnType::Other(_)
        | ColumnType::Dynamic(_) => return Ok(Value::Text(buffer.slice_ref(text))),
        ColumnType::Decimal(_) => return Ok(Value::Decimal(buffer.slice_ref(text))),
        ColumnType::Boolean => boolean(text).map(Value::Boolean),
        ColumnType::Integer { .. } => string().and_then(|s| s.parse().ok()).map(Value::Integer),
        ColumnType::Float { bits: 32 } => {
            string().and_then(|s| s.parse().ok()).map(widen).map(Value::Float)
        }
        ColumnType::Float { .. } => string().and_then(|s| s.parse().ok()).map(Value::Float),
        ColumnType::Blob => {
            let bytes = text.strip_prefix(b"\\x").and_then(|digits| hex::decode(digits).ok());
            bytes.map(|bytes| Value::Blob(bytes.into()))
        }
        ColumnType::Date => date(text),
        ColumnType::Timestamp { zoned, .. } => timestamp(text, *zoned),
    };
    parsed.ok_or_else(|| Misfit { value: Value::Text(buffer.slice_ref(text)), kind: kind.clone() })
}

/// The value as a column of this type would hold it.
pub fn fit(value: Value, kind: &ColumnType) -> Result<Value, Misfit> {
    converted(&value, kind).ok_or_else(|| Misfit { value, kind: kind.clone() })
}

/// `current + (after - before)` in exact decimals, or `None` unless all three are finite numbers.
pub fn add_difference(current: &Value, before: &Value, after: &Value) -> Option<Value> {
    if let (Value::Integer(current), Value::Integer(before), Value::Integer(after)) =
        (current, before, after)
        && let Some(sum) = after.checked_sub(*before).and_then(|delta| current.checked_add(delta))
    {
        return Some(Value::Integer(sum));
    }
    let sum = finite(current)? + (finite(after)? - finite(before)?);
    Some(match (current, after) {
        (Value::Float(_), _) | (_, Value::Float(_)) => Value::Float(sum.to_string().parse().ok()?),
        _ => decimal(&sum),
    })
}

fn converted(value: &Value, kind: &ColumnType) -> Option<Value> {
    if value.is_absent() || value.is_null() {
        return Some(value.clone());
    }
    match kind {
        ColumnType::Boolean => boolean(&value.to_text()?).map(Value::Boolean),
        ColumnType::Integer { bits } => {
            integer(value).filter(|n| matches!(n >> (bits - 1), 0 | -1)).map(Value::Integer)
        }
        ColumnType::Float { bits: 32 } => {
            let float = float(value)?;
            let single = narrow(float);
            let fits = float.is_nan() || f64::from(single) == float || widen(single) == float;
            fits.then(|| Value::Float(widen(single)))
        }
        ColumnType::Float { .. } => float(value).map(Value::Float),
        ColumnType::Decimal(digits) => fit_decimal(value, *digits),
        ColumnType::Text { max_characters } => {
            let (text, length) = string(value)?;
            max_characters.is_none_or(|most| length <= most as usize).then_some(Value::Text(text))
        }
        ColumnType::Padded { characters } => {
            let (text, length) = string(value)?;
            let padding = vec![b' '; (*characters as usize).checked_sub(length)?];
            Some(Value::Text([&text[..], &padding].concat().into()))
        }
        ColumnType::Other(_) => string(value).map(|(text, _)| Value::Text(text)),
        ColumnType::Blob => match value {
            Value::Blob(bytes) | Value::Text(bytes) => Some(Value::Blob(bytes.clone())),
            _ => None,
        },
        ColumnType::Date => date(&value.to_text()?),
        ColumnType::Timestamp { zoned, fraction_digits } => {
            let step = 10_i64.pow(6_u32.saturating_sub((*fraction_digits).into()));
            let fits = |micros: i64| micros % step == 0 || micros == i64::MAX || micros == i64::MIN;
            let value = match (value, zoned) {
                (Value::Timestamp(_), false) | (Value::Instant(_), true) => value.clone(),
                _ => timestamp(&value.to_text()?, *zoned)?,
            };
            matches!(value, Value::Timestamp(micros) | Value::Instant(micros) if fits(micros))
                .then_some(value)
        }
        ColumnType::Dynamic(affinity) => fit_dynamic(value, *affinity),
    }
}

/// SQLite converts silently on the way in, so convert first, and only where nothing is lost.
fn fit_dynamic(value: &Value, affinity: Affinity) -> Option<Value> {
    let is_number = match value {
        Value::Boolean(boolean) => {
            return fit_dynamic(&Value::Integer((*boolean).into()), affinity);
        }
        Value::Float(float) if float.is_nan() => return None,
        Value::Date(days) => return is_ordinary_day((*days).into()).then(|| value.clone()),
        Value::Timestamp(micros) | Value::Instant(micros) => {
            return is_ordinary_day(micros.div_euclid(MICROS_PER_DAY)).then(|| value.clone());
        }
        Value::Integer(_) | Value::Float(_) | Value::Decimal(_) => true,
        Value::Text(text) => {
            matches!(affinity, Affinity::Numeric | Affinity::Real) && looks_numeric(text)
        }
        _ => false,
    };
    let number = match (affinity, value) {
        _ if !is_number => return Some(value.clone()),
        (Affinity::Text, _) | (Affinity::None, Value::Decimal(_)) => {
            return string(value).map(|(text, _)| Value::Text(text));
        }
        (Affinity::None, _) | (Affinity::Numeric, Value::Float(_)) => return Some(value.clone()),
        (Affinity::Real, _) => Value::Float(float(value)?),
        (Affinity::Numeric, _) => {
            integer(value).map(Value::Integer).or_else(|| float(value).map(Value::Float))?
        }
    };
    match value {
        // '007' is not the number 7.
        Value::Text(text) => (number.to_text()? == &text[..]).then_some(number),
        Value::Decimal(_) => finite(&number).map(|_| number),
        _ => Some(number),
    }
}

fn looks_numeric(text: &[u8]) -> bool {
    let text = text.trim_ascii();
    text.iter().all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(byte))
        && std::str::from_utf8(text).is_ok_and(|text| text.parse::<f64>().is_ok())
}

fn fit_decimal(value: &Value, digits: Option<(u16, i16)>) -> Option<Value> {
    match (Number::of(value)?, digits) {
        (Number::Finite(number), None) => Some(decimal(&number)),
        (Number::Finite(number), Some((precision, scale))) => {
            let scaled = number.with_scale(scale.into());
            let fits =
                scaled == number && (scaled.is_zero() || scaled.digits() <= precision.into());
            fits.then(|| decimal(&scaled))
        }
        (Number::NaN, _) | (_, None) => Some(Value::Decimal(value.to_text()?.into_owned().into())),
        _ => None,
    }
}

fn decimal(number: &BigDecimal) -> Value {
    let scale = number.fractional_digit_count().max(0);
    Value::Decimal(number.with_scale(scale).to_plain_string().into())
}

fn finite(value: &Value) -> Option<BigDecimal> {
    match Number::of(value)? {
        Number::Finite(number) => Some(number),
        _ => None,
    }
}

fn integer(value: &Value) -> Option<i64> {
    match value {
        Value::Integer(integer) => Some(*integer),
        _ => finite(value).filter(BigDecimal::is_integer)?.to_i64(),
    }
}

/// The float that prints as this number, if there is one.
fn float(value: &Value) -> Option<f64> {
    if let Value::Float(float) = value {
        return Some(*float);
    }
    let float = std::str::from_utf8(&value.to_text()?).ok()?.parse().ok()?;
    (Number::of(&Value::Float(float))? == Number::of(value)?).then_some(float)
}

/// A 32-bit float as the decimal that it prints as, so that 0.1 stays 0.1.
fn widen(single: f32) -> f64 {
    format!("{single:e}").parse().unwrap_or(single.into())
}

/// The inverse of reading a 32-bit float. A cast would round twice, which is wrong for a few values.
pub fn narrow(float: f64) -> f32 {
    format!("{float:e}").parse().unwrap_or(float as f32)
}

/// The text and its length in characters, if it is UTF-8 with no zero byte.
fn string(value: &Value) -> Option<(Bytes, usize)> {
    let text = match value {
        Value::Blob(_) => return None,
        Value::Text(text) | Value::Decimal(text) => text.clone(),
        _ => value.to_text()?.into_owned().into(),
    };
    let length =
        std::str::from_utf8(&text).ok().filter(|text| !text.contains('\0'))?.chars().count();
    Some((text, length))
}

fn boolean(text: &[u8]) -> Option<bool> {
    match text {
        b"t" | b"true" | b"1" => Some(true),
        b"f" | b"false" | b"0" => Some(false),
        _ => None,
    }
}

fn date(text: &[u8]) -> Option<Value> {
    Some(Value::Date(match text {
        b"infinity" => i32::MAX,
        b"-infinity" => i32::MIN,
        _ => {
            let moment = Moment::parse(text)?;
            let is_midnight = moment.micros_of_day == 0 && moment.offset_seconds == 0;
            is_midnight.then_some(moment.days)?.try_into().ok()?
        }
    }))
}

/// Text with no zone is taken as UTC, as SQLite takes it. Only UTC goes into a zoneless column.
fn timestamp(text: &[u8], zoned: bool) -> Option<Value> {
    let micros = match text {
        b"infinity" => i64::MAX,
        b"-infinity" => i64::MIN,
        _ => Moment::parse(text).filter(|moment| zoned || moment.offset_seconds == 0)?.micros()?,
    };
    Some(if zoned { Value::Instant(micros) } else { Value::Timestamp(micros) })
}

#[cfg(test)]
mod tests {
    use super::*;

    const NUMERIC: ColumnType = ColumnType::Dynamic(Affinity::Numeric);
    const MONEY: ColumnType = ColumnType::Decimal(Some((5, 2)));

    fn decimal(text: &'static str) -> Value {
        Value::Decimal(text.into())
    }

    #[test]
    fn a_value_that_fits_keeps_its_meaning() {
        for (value, kind, expected) in [
            (Value::Float(12.5), MONEY, decimal("12.50")),
            (Value::Float(1e-7), ColumnType::Decimal(None), decimal("0.0000001")),
            (Value::Integer(1), ColumnType::Boolean, Value::Boolean(true)),
            (Value::Integer(-32768), ColumnType::Integer { bits: 16 }, Value::Integer(-32768)),
            (Value::Float(0.1), ColumnType::Float { bits: 32 }, Value::Float(0.1)),
            (Value::text("é"), ColumnType::Padded { characters: 2 }, Value::text("é ")),
            (decimal("9007199254740993"), NUMERIC, Value::Integer(9_007_199_254_740_993)),
            (decimal("19.990"), NUMERIC, Value::Float(19.99)),
            (decimal("1.50"), ColumnType::Dynamic(Affinity::Text), Value::text("1.50")),
            (Value::text("seven"), NUMERIC, Value::text("seven")),
            (Value::text("2000-01-02"), ColumnType::Date, Value::Date(1)),
        ] {
            assert_eq!(fit(value, &kind), Ok(expected));
        }
    }

    #[test]
    fn a_value_that_does_not_fit_is_never_a_nearby_one() {
        let seconds = ColumnType::Timestamp { zoned: false, fraction_digits: 0 };
        for (value, kind) in [
            (decimal("1.005"), MONEY),
            (decimal("1000"), MONEY),
            (Value::Float(1.5), ColumnType::Integer { bits: 64 }),
            (Value::Integer(32768), ColumnType::Integer { bits: 16 }),
            (Value::Integer(9_007_199_254_740_993), ColumnType::Float { bits: 64 }),
            (Value::Float(0.1 + 0.2), ColumnType::Float { bits: 32 }),
            (Value::text("ab "), ColumnType::Text { max_characters: Some(2) }),
            (Value::text("a\0b"), ColumnType::Text { max_characters: None }),
            (Value::text("1e999999999"), ColumnType::Decimal(None)),
            (Value::Timestamp(1), seconds.clone()),
            (Value::text("2024-01-01 10:00:00+02"), seconds),
            (decimal("0.1234567890123456789012345"), NUMERIC),
            (decimal("Infinity"), NUMERIC),
            (Value::text("007"), NUMERIC),
            (Value::Float(f64::NAN), ColumnType::Dynamic(Affinity::Real)),
            (Value::Date(i32::MAX), ColumnType::Dynamic(Affinity::Text)),
        ] {
            assert!(fit(value.clone(), &kind).is_err(), "{value} in {kind}");
        }
    }

    #[test]
    fn differences_are_exact() {
        let sum = |a, b, c| add_difference(&a, &b, &c);
        let (int, float) = (Value::Integer, Value::Float);
        assert_eq!(sum(int(40), int(25), int(18)), Some(int(33)));
        assert_eq!(sum(float(0.1), int(0), float(0.2)), Some(float(0.3)));
        assert_eq!(sum(int(i64::MAX), int(0), int(1)), Some(decimal("9223372036854775808")));
        assert_eq!(sum(decimal("1.10"), decimal("2.00"), decimal("2.05")), Some(decimal("1.15")));
        assert_eq!(sum(Value::Null, int(0), int(1)), None);
    }
}
