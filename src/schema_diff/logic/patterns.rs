//! Turns an ECMAScript pattern into a formula over plain regular expressions.
//! Look-arounds at the start or the end become separate expressions. Whatever is left over is
//! *opaque*.

use super::formula::{FALSE, Formula, Formulas, Node, TRUE};
use crate::json_schema::pattern::WORD_BOUNDARY;

/// Look-aheads inside look-aheads are split this far down.
const MAX_DEPTH: usize = 8;

pub fn formula(formulas: &mut Formulas, pattern: &str) -> Formula {
    if let Some(known) = formulas.patterns.get(pattern) {
        return *known;
    }
    let formula = split(formulas, pattern, 0);
    formulas.patterns.insert(pattern.into(), formula);
    formula
}

/// Returns an opaque rule between two regular bounds: `inner` implies it, and it implies `outer`.
pub fn bounded(formulas: &mut Formulas, inner: Formula, opaque: Node, outer: Formula) -> Formula {
    let opaque = formulas.atom(opaque);
    let tried = formulas.all([outer, opaque]);
    formulas.any([inner, tried])
}

fn regular(formulas: &mut Formulas, pattern: &str) -> Option<Formula> {
    // An automaton has a boundary of its own for ASCII words. `\B` has no such short cut, since
    // that of an automaton also holds between the bytes of one character.
    let pattern = pattern.replace(WORD_BOUNDARY, r"(?-u:\b)");
    let translated = jsonschema_regex::to_rust_regex(&pattern).ok()?;
    regex_syntax::parse(&translated)
        .is_ok()
        .then(|| formulas.atom(Node::Matches(translated.into())))
}

fn split(formulas: &mut Formulas, pattern: &str, depth: usize) -> Formula {
    if let Some(regular) = regular(formulas, pattern) {
        return regular;
    }
    let opaque = Node::Opaque {
        keyword: "pattern",
        text: pattern.into(),
    };
    let tokens = tokens(pattern);
    // A group that is referred back to, or a flag, ties the parts of a pattern together.
    if depth > MAX_DEPTH
        || tokens
            .iter()
            .any(|(token, _)| is_backreference(token) || *token == "(?")
    {
        return formulas.atom(opaque);
    }
    let alternatives: Vec<_> = tokens.split(|token| *token == ("|", 0)).map(text).collect();
    if alternatives.len() > 1 {
        let alternatives: Vec<_> = alternatives
            .iter()
            .map(|alternative| split(formulas, alternative, depth + 1))
            .collect();
        return formulas.any(alternatives);
    }
    if let Some(parts) = trailing(&tokens).or_else(|| tempered(&tokens)) {
        let parts = parts.map(|(holds, part)| split(formulas, &part, depth + 1).is(holds));
        return formulas.all(parts);
    }
    let Leading {
        anchored,
        looks,
        rest,
    } = leading(&tokens);
    let outer = regular(formulas, &without_looks(&tokens)).unwrap_or(TRUE);
    if looks.is_empty() {
        return match ungrouped(rest) {
            Some(alternatives) => {
                let start = if anchored { "^" } else { "" };
                let each: Vec<_> = alternatives
                    .iter()
                    .map(|alternative| split(formulas, &format!("{start}{alternative}"), depth + 1))
                    .collect();
                formulas.any(each)
            }
            None => bounded(formulas, FALSE, opaque, outer),
        };
    }
    // At the start of the text, each look-ahead is a pattern of its own.
    let mut parts = vec![split(formulas, &format!("^{}", text(rest)), depth + 1)];
    parts.extend(
        looks
            .iter()
            .map(|(holds, body)| split(formulas, &format!("^(?:{body})"), depth + 1).is(*holds)),
    );
    let at_start = formulas.all(parts);
    if anchored {
        at_start
    } else {
        bounded(formulas, at_start, opaque, outer)
    }
}

/// A piece of a pattern, and how many groups are open around it. A group's own brackets are outside
/// it.
type Token<'a> = (&'a str, usize);

fn tokens(pattern: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut rest = pattern;
    let mut depth = 0_usize;
    while let Some(first) = rest.chars().next() {
        let openers = ["(?=", "(?!", "(?<=", "(?<!", "(?:", "(?"];
        let length = match first {
            '\\' => rest.chars().take(2).map(char::len_utf8).sum(),
            '[' => class_length(rest),
            '(' if is_named_group(rest) => rest.find('>').map_or(rest.len(), |end| end + 1),
            _ => openers
                .iter()
                .find(|opener| rest.starts_with(**opener))
                .map_or(first.len_utf8(), |opener| opener.len()),
        };
        depth = depth.saturating_sub(usize::from(first == ')'));
        let (token, after) = rest.split_at(length);
        tokens.push((token, depth));
        depth += usize::from(first == '(');
        rest = after;
    }
    tokens
}

/// Returns the length of the character class that the text starts with.
fn class_length(text: &str) -> usize {
    let mut characters = text.char_indices();
    while let Some((offset, character)) = characters.next() {
        if character == '\\' {
            characters.next();
        } else if character == ']' {
            return offset + 1;
        }
    }
    text.len()
}

fn text(tokens: &[Token<'_>]) -> String {
    tokens.iter().map(|(token, _)| *token).collect()
}

fn is_named_group(text: &str) -> bool {
    text.strip_prefix("(?<")
        .is_some_and(|name| !name.starts_with(['=', '!']))
}

fn is_backreference(token: &str) -> bool {
    matches!(token.as_bytes(), [b'\\', b'1'..=b'9' | b'k'])
}

/// Splits off the group that the tokens start with, and returns its inside and the rest. Returns
/// None if it is repeated.
fn group<'a, 'b>(tokens: &'a [Token<'b>]) -> Option<(&'a [Token<'b>], &'a [Token<'b>])> {
    let (&(_, depth), after) = tokens
        .split_first()
        .filter(|((token, _), _)| token.starts_with('('))?;
    let end = after.iter().position(|token| *token == (")", depth))?;
    let rest = &after[end + 1..];
    (!matches!(rest.first(), Some(("*" | "+" | "?" | "{", _)))).then(|| (&after[..end], rest))
}

/// The start of a pattern.
struct Leading<'a, 'b> {
    /// Whether it has a `^`.
    anchored: bool,
    /// Each look-ahead's pattern, and whether it must match.
    looks: Vec<(bool, String)>,
    rest: &'a [Token<'b>],
}

fn leading<'a, 'b>(mut tokens: &'a [Token<'b>]) -> Leading<'a, 'b> {
    let mut anchored = false;
    let mut looks = Vec::new();
    loop {
        match (tokens, group(tokens)) {
            ([("^", _), ("*" | "+" | "?" | "{", _), ..], _) => break,
            ([("^", _), rest @ ..], _) => (anchored, tokens) = (true, rest),
            ([(opener @ ("(?=" | "(?!"), _), ..], Some((body, rest))) => {
                looks.push((*opener == "(?=", text(body)));
                tokens = rest;
            }
            _ => break,
        }
    }
    Leading {
        anchored,
        looks,
        rest: tokens,
    }
}

/// Two patterns, each with whether it must match, that together say what one does.
type Conjunction = [(bool, String); 2];

/// Splits off a look-behind before the final `$`, which is a pattern for the end of the text.
fn trailing(tokens: &[Token<'_>]) -> Option<Conjunction> {
    let [before @ .., (")", 0), ("$", 0)] = tokens else {
        return None;
    };
    let (rest, look) = before.split_at(before.iter().rposition(|(_, depth)| *depth == 0)?);
    let [(opener @ ("(?<=" | "(?<!"), _), body @ ..] = look else {
        return None;
    };
    Some([
        (true, format!("{}$", text(rest))),
        (*opener == "(?<=", format!("(?:{})$", text(body))),
    ])
}

/// Splits `^((?!x).)*$`, which says that `x` matches nowhere.
fn tempered(tokens: &[Token<'_>]) -> Option<Conjunction> {
    let [
        ("^", 0),
        ("(" | "(?:", 0),
        inside @ ..,
        (")", 0),
        (times @ ("*" | "+"), 0),
        ("$", 0),
    ] = tokens
    else {
        return None;
    };
    if inside.first() != Some(&("(?!", 1)) {
        return None;
    }
    let (body, [(each, 1)]) = group(inside)? else {
        return None;
    };
    if *each != "." && !each.starts_with('[') {
        return None;
    }
    let forbidden = format!("(?:{})", text(body));
    // If it could be empty, it would also match at the end of the text, where the look-ahead is not
    // tried.
    let hir = regex_syntax::parse(&jsonschema_regex::to_rust_regex(&forbidden).ok()?).ok()?;
    if hir.properties().minimum_len()? == 0 {
        return None;
    }
    Some([(true, format!("^{each}{times}$")), (false, forbidden)])
}

/// Rewrites `(?:a|b)c` as `ac` and `bc`, which brings a look-ahead at the start of `a` to the
/// front.
fn ungrouped(tokens: &[Token<'_>]) -> Option<Vec<String>> {
    if !matches!(tokens.first(), Some(("(" | "(?:", _))) {
        return None;
    }
    let (body, rest) = group(tokens)?;
    let alternatives: Vec<_> = body.split(|token| *token == ("|", 1)).collect();
    // `(?:)` keeps the end of one part from joining the start of the other, as `{1` would join `}`.
    (alternatives.len() <= 4).then(|| {
        alternatives
            .iter()
            .map(|alternative| format!("{}(?:){}", text(alternative), text(rest)))
            .collect()
    })
}

/// Replaces each look-around with an empty group. The result matches everything that the pattern
/// does, and perhaps more.
fn without_looks(tokens: &[Token<'_>]) -> String {
    let mut plain = String::new();
    let mut skipping = None;
    for &(token, depth) in tokens {
        match (skipping, token) {
            (None, "(?=" | "(?!" | "(?<=" | "(?<!") => {
                plain += "(?:)";
                skipping = Some(depth);
            }
            (None, _) => plain += token,
            (Some(outside), ")") if outside == depth => skipping = None,
            (Some(_), _) => {}
        }
    }
    plain
}
