//! Turns JSON with comments into JSON, with every value at its own line and column.

use jsonc_parser::Scanner;
use jsonc_parser::tokens::Token;

use super::without_bom;

/// Replaces each comment and trailing comma with spaces. A fault is left for the parser to report.
pub fn without_comments(bytes: &[u8]) -> Vec<u8> {
    let Ok(text) = std::str::from_utf8(without_bom(bytes)) else {
        return bytes.into();
    };
    let mut scanner = Scanner::new(text, &Default::default());
    let mut json = Vec::with_capacity(text.len());
    let mut copied = 0;
    // The offset in `json` of a comma that follows a value, while only comments follow it.
    let mut last_comma = None;
    let mut is_after_value = false;
    while let Ok(Some(token)) = scanner.scan() {
        let (start, end) = (scanner.token_start(), scanner.token_end());
        let (Some(before), Some(written)) = (text.get(copied..start), text.get(start..end)) else {
            break;
        };
        json.extend(before.as_bytes());
        copied = end;
        if matches!(token, Token::CommentLine(_) | Token::CommentBlock(_)) {
            json.extend(
                written
                    .chars()
                    .map(|character| if character == '\n' { b'\n' } else { b' ' }),
            );
            continue;
        }
        if let (Token::CloseBrace | Token::CloseBracket, Some(comma)) = (&token, last_comma) {
            json[comma] = b' ';
        }
        last_comma = (token == Token::Comma && is_after_value).then_some(json.len());
        is_after_value = !matches!(
            token,
            Token::OpenBrace | Token::OpenBracket | Token::Comma | Token::Colon
        );
        json.extend(written.as_bytes());
    }
    json.extend(text.as_bytes().get(copied..).unwrap_or_default());
    json
}
