//! Approximates each format by two regular expressions: an inner one that only valid strings match,
//! and an outer one that every valid string matches.

use super::formula::{FALSE, Formula, Formulas, Node, TRUE};
use super::patterns::bounded;

/// Formats that other validators assert and ours does not, so that nothing can be said of them.
pub const UNTRIED: &[&str] = &["idn-email", "idn-hostname"];

/// Valid strings that the inner expressions leave out.
pub const SAMPLES: &[&str] = &[
    "2016-12-31T23:59:60Z",
    "23:59:60Z",
    "a@[127.0.0.1]",
    "\"a b\"@a.aa",
    "a://[::1]",
    "(a)",
];

const OCTET: &str = "(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])";
const POINTER: &str = "(/([^~/]|~[01])*)*";
const MONTH_DAY: &str =
    "((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)";
const LEAP_YEAR: &str = "([0-9]{2}(0[48]|[2468][048]|[13579][26])|([02468][048]|[13579][26])00)";
const HOUR_MINUTE: &str = "([01][0-9]|2[0-3]):[0-5][0-9]";
const LABEL: &str = "[A-Za-z0-9]{1,20}(-[A-Za-z0-9]{1,20})?";
/// RFC 3339's grammar, with `n` for a number.
const DURATION: &str =
    "P(nW|T(nH(nM(nS)?)?|nM(nS)?|nS)|(nY(nM(nD)?)?|nM(nD)?|nD)(T(nH(nM(nS)?)?|nM(nS)?|nS))?)";
const SCHEME: &str = "[A-Za-z][A-Za-z0-9+.-]*:";
const URI_CHARACTER: &str = r"[A-Za-z0-9._~:/?#\[\]@!$&'()*+,;=%-]";
const PATH_ON: &str = r"(/[A-Za-z0-9._~/-]*)?(\?[A-Za-z0-9._~=&-]*)?(#[A-Za-z0-9._~-]*)?";

/// The inner and the outer expression. They are equal where a format is regular.
fn bounds(format: &str) -> Option<(String, String)> {
    let date = format!("([0-9]{{4}}-{MONTH_DAY}|{LEAP_YEAR}-02-29)");
    let time = |second| format!(r"{HOUR_MINUTE}:{second}(\.[0-9]+)?([Zz]|[+-]{HOUR_MINUTE})");
    let sure_time = time("[0-5][0-9]");
    let any_time = time("([0-5][0-9]|60)");
    let host = format!(r"{LABEL}(\.{LABEL}){{0,4}}");
    let authority = "(//[A-Za-z0-9][A-Za-z0-9.-]*(:[0-9]{1,4})?|[A-Za-z0-9][A-Za-z0-9:@._-]*)";
    let exact = |expression: String| (expression.clone(), expression);
    Some(match format {
        "uuid" => exact("[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}".into()),
        "ipv4" => exact(format!(r"{OCTET}(\.{OCTET}){{3}}")),
        "json-pointer" => exact(POINTER.into()),
        "relative-json-pointer" => exact(format!("(0|[1-9][0-9]*)(#|{POINTER})")),
        "date" => exact(date),
        "time" => (sure_time, any_time),
        "date-time" => (
            format!("{date}[Tt]{sure_time}"),
            format!("{date}[Tt]{any_time}"),
        ),
        "duration" => (DURATION.replace('n', "[0-9]+"), "P[0-9YMWDTHS]{2,}".into()),
        "hostname" => (
            format!(r"{host}|[A-Za-z0-9]{{1,63}}|(a{{1,63}}\.){{0,3}}a{{1,61}}"),
            r"[A-Za-z0-9]([A-Za-z0-9.-]{0,251}[A-Za-z0-9])?".into(),
        ),
        "email" => (
            format!(
                r"[A-Za-z0-9_+-]{{1,30}}(\.[A-Za-z0-9_+-]{{1,30}})?@{LABEL}(\.{LABEL}){{1,2}}|a{{1,64}}@(a{{1,61}}\.){{1,4}}aa"
            ),
            ".+@.+".into(),
        ),
        "ipv6" => exact(ipv6()),
        "uri" => (
            format!("{SCHEME}{authority}{PATH_ON}"),
            format!("{SCHEME}{URI_CHARACTER}*"),
        ),
        "uri-reference" => (
            format!("[A-Za-z0-9._~-]*{PATH_ON}"),
            format!("{URI_CHARACTER}*"),
        ),
        "iri" => (
            "a:é".into(),
            format!(r"{SCHEME}({URI_CHARACTER}|[^\x00-\x7f])*"),
        ),
        "iri-reference" => ("é".into(), format!(r"({URI_CHARACTER}|[^\x00-\x7f])*")),
        "uri-template" => (
            r"([A-Za-z0-9:/?#._~=&-]|\{[A-Za-z0-9_]+\})*".into(),
            r"[^\x00-\x20]*".into(),
        ),
        "regex" => ("[A-Za-z0-9 _-]*".into(), ".*".into()),
        _ => return None,
    })
}

/// RFC 3986's grammar: eight groups, or fewer around `::`, with the last two perhaps as an IPv4
/// address.
fn ipv6() -> String {
    let group = "[0-9A-Fa-f]{1,4}";
    let last_two = format!(r"({group}:{group}|{OCTET}(\.{OCTET}){{3}})");
    let ending = |groups: usize| match groups {
        0 => String::new(),
        1 => group.into(),
        _ => format!("({group}:){{{}}}{last_two}", groups - 2),
    };
    let shortened = (0..7).map(|after| {
        format!(
            "|(({group}:){{0,{}}}{group})?::{}",
            6 - after,
            ending(after)
        )
    });
    format!(
        "{}|::{}{}",
        ending(8),
        ending(7),
        String::from_iter(shortened)
    )
}

/// Returns the formula for a format. One that no validator knows accepts everything.
pub fn formula(formulas: &mut Formulas, format: &str) -> Formula {
    let opaque = Node::Opaque {
        keyword: "format",
        text: format.into(),
    };
    let narrower: &[&str] = match format {
        "uri-reference" | "iri" => &["uri"],
        "iri-reference" => &["uri-reference", "iri"],
        "idn-email" => &["email"],
        "idn-hostname" => &["hostname"],
        _ => &[],
    };
    let mut whole = |expression| formulas.atom(Node::Matches(format!("^(?s:{expression})$")));
    let this_format = match bounds(format) {
        Some((inner, outer)) if inner == outer => whole(inner),
        Some((inner, outer)) => {
            let inner = whole(inner);
            let outer = whole(outer);
            bounded(formulas, inner, opaque, outer)
        }
        None if UNTRIED.contains(&format) => bounded(formulas, FALSE, opaque, TRUE),
        None => return TRUE,
    };
    let forms: Vec<_> = narrower
        .iter()
        .map(|other| formula(formulas, other))
        .chain([this_format])
        .collect();
    formulas.any(forms)
}

#[cfg(test)]
mod tests {
    use regex_automata::meta::Regex;
    use regex_syntax::hir::{Class, Hir, HirKind};
    use serde_json::json;

    use super::*;
    use crate::json_schema::keywords::FORMATS;
    use crate::json_schema::validate::Checker;

    fn sample(hir: &Hir, random: &mut fastrand::Rng) -> String {
        match hir.kind() {
            HirKind::Literal(literal) => String::from_utf8(literal.0.to_vec()).unwrap(),
            HirKind::Class(Class::Unicode(class)) => {
                let range = random.choice(class.ranges()).unwrap();
                random
                    .char(range.start()..=range.end().min(range.start().max('\u{7f}')))
                    .into()
            }
            HirKind::Repetition(repetition) => {
                let max = repetition.max.unwrap_or(repetition.min + 30);
                let times = if random.bool() {
                    max
                } else {
                    random.u32(repetition.min..=max)
                };
                (0..times)
                    .map(|_| sample(&repetition.sub, random))
                    .collect()
            }
            HirKind::Capture(capture) => sample(&capture.sub, random),
            HirKind::Concat(parts) => parts.iter().map(|part| sample(part, random)).collect(),
            HirKind::Alternation(parts) => sample(random.choice(parts).unwrap(), random),
            _ => String::new(),
        }
    }

    /// A wrong bound would let the diff call a breaking change compatible.
    #[test]
    fn every_format_lies_between_its_bounds() {
        let mut random = fastrand::Rng::with_seed(1);
        for format in FORMATS {
            let (inner, outer) = bounds(format).unwrap();
            let checker = Checker::new(json!({ "format": format })).unwrap();
            let [sure, possible] = [&inner, &outer]
                .map(|expression| Regex::new(&format!("^(?s:{expression})$")).unwrap());
            let trees = [&inner, &outer].map(|expression| regex_syntax::parse(expression).unwrap());
            for round in 0..1500 {
                let mut text: Vec<char> = sample(&trees[round % 2], &mut random).chars().collect();
                if round % 3 == 0 {
                    let at = random.usize(..=text.len());
                    let end = text.len().min(at + random.usize(..2));
                    text.splice(at..end, random.bool().then(|| random.char('\0'..='\u{a1}')));
                }
                let text = String::from_iter(text);
                let valid = checker.accepts(&json!(text));
                assert!(valid || !sure.is_match(&text), "{format} refuses {text:?}");
                assert!(
                    !valid || possible.is_match(&text),
                    "{format} takes {text:?}"
                );
            }
        }
    }
}
