//! Compares JSON numbers without rounding a whole one to a double.

use std::cmp::Ordering;

use serde_json::Number;

pub fn compare(one: &Number, other: &Number) -> Option<Ordering> {
    if one.is_f64() && other.is_f64() {
        return one.as_f64().partial_cmp(&other.as_f64());
    }
    split(one)?.partial_cmp(&split(other)?)
}

/// The whole part and the fraction. A double past 127 bits saturates, which keeps its order against
/// any integer.
fn split(number: &Number) -> Option<(i128, f64)> {
    match number.as_i128() {
        Some(whole) => Some((whole, 0.0)),
        None => number
            .as_f64()
            .map(|double| (double.trunc() as i128, double.fract())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pair_is_in_its_exact_order() {
        let rising = [
            "-1e300",
            "-9223372036854775808",
            "-9007199254740993",
            "-9007199254740992",
            "-1.5",
            "-1",
            "-1e-300",
            "0",
            "0.5",
            "80",
            "80.01",
            "9007199254740992",
            "9007199254740993",
            "18446744073709551615",
            "18446744073709551616",
            "1e299",
            "1e300",
        ];
        for (index, one) in rising.iter().enumerate() {
            for (other_index, other) in rising.iter().enumerate() {
                let order = compare(&one.parse().unwrap(), &other.parse().unwrap());
                assert_eq!(order, Some(index.cmp(&other_index)), "{one} and {other}");
            }
        }
    }
}
