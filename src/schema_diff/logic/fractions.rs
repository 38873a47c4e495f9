//! Converts between JSON numbers and exact fractions.

use num_rational::BigRational;
use num_traits::ToPrimitive;
use serde_json::{Number, Value};

/// Returns the JSON number that is exactly this fraction, if there is one.
pub fn to_json(fraction: &BigRational) -> Option<Value> {
    let whole = if fraction.is_integer() {
        fraction.to_i128().and_then(Number::from_i128)
    } else {
        None
    };
    let number = match whole {
        Some(whole) => whole,
        None => Number::from_f64(fraction.to_f64()?)?,
    };
    let value = Value::Number(number);
    (exact(&value)? == *fraction).then_some(value)
}

/// Returns a number as it was written, so that 0.1 is a tenth. A double past 2^53 is the whole
/// number that it stores.
pub fn exact(value: &Value) -> Option<BigRational> {
    let number = value.as_number()?;
    if let Some(whole) = number.as_i128() {
        return Some(BigRational::from_integer(whole.into()));
    }
    let double = number.as_f64()?;
    match double.to_string().split_once('.') {
        Some((whole, decimals)) => format!("{whole}{decimals}/1{}", "0".repeat(decimals.len()))
            .parse()
            .ok(),
        None => BigRational::from_float(double),
    }
}
