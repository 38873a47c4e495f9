//! An ECMAScript pattern as a formula over plain regular expressions.

use super::formula::{FALSE, Formula, Formulas, Node, TRUE};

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

/// What can only be tried, between two regular bounds: `inner` implies it, and it implies `outer`.
pub fn bounded(formulas: &mut Formulas, inner: Formula, opaque: Node, outer: Formula) -> Formula {
    let opaque = formulas.atom(opaque);
    let tried = formulas.all([outer, opaque]);
    formulas.any([inner, tried])
}

fn regular(formulas: &mut Formulas, pattern: &str) -> Option<Formula> {
    let translated = jsonschema_regex::to_rust_regex(pattern).ok()?;
    regex_syntax::parse(&translated).is_ok().then(|| formulas.atom(Node::Matches(translated.into())))
}

fn split(formulas: &mut Formulas, pattern: &str, depth: usize) -> Formula {
    if let Some(regular) = regular(formulas, pattern) {
        return regular;
    }
    let opaque = Node::Opaque { keyword: "pattern", text: pattern.into() };
    let tokens = tokens(pattern);
    // A group that is referred back to, or a flag, ties the parts of a pattern together.
    if depth > MAX_DEPTH || tokens.iter().any(|(token, _)| is_backreference(token) || *token == "(?") {
        return formulas.atom(opaque);
    }
    let alternatives: Vec<_> = tokens.split(|token| *token == ("|", 0)).map(text).collect();
    if alternatives.len() > 1 {
        let alternatives: Vec<_> = alternatives.iter().map(|own| split(formulas, own, depth + 1)).collect();
        return formulas.any(alternatives);
    }
    if let Some(parts) = trailing(&tokens).or_else(|| tempered(&tokens)) {
        let parts = parts.map(|(holds, own)| split(formulas, &own, depth + 1).is(holds));
        return formulas.all(parts);
    }
    let (anchored, looks, rest) = leading(&tokens);
    let outer = regular(formulas, &without_looks(&tokens)).unwrap_or(TRUE);
    if looks.is_empty() {
        return match ungrouped(rest) {
            Some(alternatives) => {
                let start = if anchored { "^" } else { "" };
                let each: Vec<_> = alternatives
                    .iter()
                    .map(|own| split(formulas, &format!("{start}{own}"), depth + 1))
                    .collect();
                formulas.any(each)
            }
            None => bounded(formulas, FALSE, opaque, outer),
        };
    }
    // At the start of the text, each look-ahead is a pattern of its own.
    let mut parts = vec![split(formulas, &format!("^{}", text(rest)), depth + 1)];
    parts.extend(
        looks.iter().map(|(holds, body)| split(formulas, &format!("^(?:{body})"), depth + 1).is(*holds)),
    );
    let at_start = formulas.all(parts);
    if anchored { at_start } else { bounded(formulas, at_start, opaque, outer) }
}

/// A piece of a pattern, and how many groups are open around it. A group's own brackets are outside it.
type Token<'a> = (&'a str, usize);

fn tokens(pattern: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut rest, mut depth) = (Vec::new(), pattern, 0_usize);
    while let Some(first) = rest.chars().next() {
        let openers = ["(?=", "(?!", "(?<=", "(?<!", "(?:", "(?"];
        let length = match first {
            '\\' => rest.chars().take(2).map(char::len_utf8).sum(),
            '[' => {
                let mut escaped = false;
                let closes = |own: char| {
                    !std::mem::replace(&mut escaped, false) && {
                        escaped = own == '\\';
                        own == ']'
                    }
                };
                rest.find(closes).map_or(rest.len(), |end| end + 1)
            }
            '(' if is_named_group(rest) => rest.find('>').map_or(rest.len(), |end| end + 1),
            _ => openers.iter().find(|own| rest.starts_with(**own)).map_or(first.len_utf8(), |own| own.len()),
        };
        depth = depth.saturating_sub(usize::from(first == ')'));
        let (token, after) = rest.split_at(length);
        tokens.push((token, depth));
        depth += usize::from(first == '(');
        rest = after;
    }
    tokens
}

fn text(tokens: &[Token<'_>]) -> String {
    tokens.iter().map(|(token, _)| *token).collect()
}

fn is_named_group(text: &str) -> bool {
    text.strip_prefix("(?<").is_some_and(|name| !name.starts_with(['=', '!']))
}

fn is_backreference(token: &str) -> bool {
    matches!(token.as_bytes(), [b'\\', b'1'..=b'9' | b'k'])
}

/// The inside of the group that the tokens start with, and what follows it, unless that repeats it.
fn group<'a, 'b>(tokens: &'a [Token<'b>]) -> Option<(&'a [Token<'b>], &'a [Token<'b>])> {
    let (&(_, depth), after) = tokens.split_first().filter(|((token, _), _)| token.starts_with('('))?;
    let end = after.iter().position(|token| *token == (")", depth))?;
    let rest = &after[end + 1..];
    (!matches!(rest.first(), Some(("*" | "+" | "?" | "{", _)))).then(|| (&after[..end], rest))
}

/// Whether the pattern starts with `^`, its leading look-aheads with their signs, and the rest.
fn leading<'a, 'b>(mut tokens: &'a [Token<'b>]) -> (bool, Vec<(bool, String)>, &'a [Token<'b>]) {
    let (mut anchored, mut looks) = (false, Vec::new());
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
    (anchored, looks, tokens)
}

/// Two patterns, each with whether it must match, that together say what one does.
type Conjunction = [(bool, String); 2];

/// A look-behind before the final `$` is a pattern for the end of the text.
fn trailing(tokens: &[Token<'_>]) -> Option<Conjunction> {
    let [before @ .., (")", 0), ("$", 0)] = tokens else { return None };
    let (rest, look) = before.split_at(before.iter().rposition(|(_, depth)| *depth == 0)?);
    let [(opener @ ("(?<=" | "(?<!"), _), body @ ..] = look else { return None };
    Some([(true, format!("{}$", text(rest))), (*opener == "(?<=", format!("(?:{})$", text(body)))])
}

/// `^((?!x).)*$` says that no `x` starts at any character.
fn tempered(tokens: &[Token<'_>]) -> Option<Conjunction> {
    let [("^", 0), ("(" | "(?:", 0), inside @ .., (")", 0), (times @ ("*" | "+"), 0), ("$", 0)] = tokens
    else {
        return None;
    };
    let (body, [(each, 1)]) = group(inside).filter(|_| inside.first() == Some(&("(?!", 1)))? else {
        return None;
    };
    let is_one_character = *each == "." || each.starts_with('[');
    is_one_character
        .then(|| [(true, format!("^{each}{times}$")), (false, format!("(?:{})", text(body)))])
        .filter(|[_, (_, look)]| {
            // One that can be empty would also match at the end, where the look-ahead is not tried.
            let hir =
                jsonschema_regex::to_rust_regex(look).ok().and_then(|own| regex_syntax::parse(&own).ok());
            hir.is_some_and(|hir| hir.properties().minimum_len() > Some(0))
        })
}

/// `(?:a|b)c` as `ac` and `bc`, which brings a look-ahead at the start of `a` to the front.
fn ungrouped(tokens: &[Token<'_>]) -> Option<Vec<String>> {
    let (body, rest) = group(tokens).filter(|_| matches!(tokens.first(), Some(("(" | "(?:", _))))?;
    let alternatives: Vec<_> = body.split(|token| *token == ("|", 1)).collect();
    // `(?:)` keeps the end of one part from joining the start of the other, as `{1` would join `}`.
    (alternatives.len() <= 4)
        .then(|| alternatives.iter().map(|own| format!("{}(?:){}", text(own), text(rest))).collect())
}

/// The pattern with an empty group for each look-around, which matches all that the pattern does.
fn without_looks(tokens: &[Token<'_>]) -> String {
    let (mut plain, mut skipping) = (String::new(), None);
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
