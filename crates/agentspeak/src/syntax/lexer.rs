//! From text to tokens.

use std::ops::Range;

/// Longest first, since the first that fits is taken.
const SYMBOLS: [&str; 36] = [
    "\\==", "=..", "|&|", "|||", "<-", ":-", "::", "<:", "<=", ">=", "==", "**", "!!", "(", ")", "[", "]",
    "{", "}", ",", ";", ":", ".", "!", "?", "+", "-", "*", "/", "&", "|", "~", "@", "<", ">", "=",
];
const KEYWORDS: [&str; 8] = ["not", "div", "mod", "if", "elif", "else", "for", "while"];

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token<'a> {
    /// Punctuation, or a keyword.
    Symbol(&'a str),
    /// An atom, or with a dot in it an internal action.
    Word(&'a str),
    Variable(&'a str),
    QuotedAtom(String),
    Text(String),
    Number(f64),
    /// With what is wrong.
    Bad(String),
    End,
}

pub(super) struct Lexer<'a> {
    text: &'a str,
    at: usize,
}

fn is_word_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn starts_atom(letter: char) -> bool {
    letter.is_alphabetic() && !letter.is_uppercase()
}

/// Whether an atom can be written without quotes.
pub(crate) fn is_plain_atom(name: &str) -> bool {
    name.starts_with(starts_atom) && name.chars().all(is_word_letter) && !KEYWORDS.contains(&name)
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0 }
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn skip_while(&mut self, test: impl Fn(char) -> bool) {
        self.at = self.text.len() - self.rest().trim_start_matches(test).len();
    }

    /// Skips `prefix` if what follows it passes `test`.
    fn skip_before(&mut self, prefix: &str, test: impl Fn(char) -> bool) -> bool {
        let found = self.rest().strip_prefix(prefix).is_some_and(|rest| rest.starts_with(test));
        self.at += if found { prefix.len() } else { 0 };
        found
    }

    /// The next token, and its bytes.
    pub fn next(&mut self) -> (Token<'a>, Range<usize>) {
        loop {
            self.skip_while(|letter| letter.is_whitespace() || letter == '\u{feff}');
            let (start, rest) = (self.at, self.rest());
            if rest.starts_with("//") || rest.starts_with('#') {
                self.skip_while(|letter| letter != '\n');
            } else if let Some(comment) = rest.strip_prefix("/*") {
                let Some(length) = comment.find("*/") else {
                    self.at = self.text.len();
                    return (Token::Bad("this comment is never closed".into()), start..self.at);
                };
                self.at += length + 4;
            } else {
                return (self.token(), start..self.at);
            }
        }
    }

    fn token(&mut self) -> Token<'a> {
        let (start, rest) = (self.at, self.rest());
        let Some(first) = rest.chars().next() else { return Token::End };
        let digit = |letter: char| letter.is_ascii_digit();
        if first == '"' || first == '\'' {
            let wrap = if first == '"' { Token::Text } else { Token::QuotedAtom };
            return self.quoted(first).map_or_else(Token::Bad, wrap);
        }
        if digit(first) || self.skip_before(".", digit) {
            self.skip_while(digit);
            if digit(first) && self.skip_before(".", digit) {
                self.skip_while(digit);
            }
            if ["e", "E", "e-", "E-", "e+", "E+"].iter().any(|exponent| self.skip_before(exponent, digit)) {
                self.skip_while(digit);
            }
            let number = self.text[start..self.at].parse().ok().filter(|number: &f64| number.is_finite());
            return number.map_or_else(|| Token::Bad("this number is too large".into()), Token::Number);
        }
        if starts_atom(first) || self.skip_before(".", starts_atom) {
            self.skip_while(is_word_letter);
            while self.skip_before(".", is_word_letter) {
                self.skip_while(is_word_letter);
            }
            let word = &self.text[start..self.at];
            return if KEYWORDS.contains(&word) { Token::Symbol(word) } else { Token::Word(word) };
        }
        if first.is_uppercase() || first == '_' {
            self.at += first.len_utf8();
            self.skip_while(is_word_letter);
            return Token::Variable(&self.text[start..self.at]);
        }
        let symbol = SYMBOLS.into_iter().find(|symbol| rest.starts_with(symbol));
        self.at += symbol.map_or(first.len_utf8(), str::len);
        symbol.map_or_else(|| Token::Bad(stray(first)), Token::Symbol)
    }

    fn quoted(&mut self, quote: char) -> Result<String, String> {
        let (mut value, mut letters) = (String::new(), self.rest()[1..].chars());
        let result = loop {
            match letters.next() {
                None | Some('\n') => break Err(format!("this {quote} is not closed on its line")),
                Some(letter) if letter == quote && value.contains(char::REPLACEMENT_CHARACTER) => {
                    break Err(stray(char::REPLACEMENT_CHARACTER));
                }
                Some(letter) if letter == quote => break Ok(value),
                Some('\\') => value.extend(letters.next().map(|escaped| match escaped {
                    'n' => '\n',
                    't' => '\t',
                    'r' => '\r',
                    other => other,
                })),
                Some(letter) => value.push(letter),
            }
        };
        self.at = self.text.len() - letters.as_str().len();
        result
    }
}

fn stray(letter: char) -> String {
    match letter {
        char::REPLACEMENT_CHARACTER | '\0' => "this is not UTF-8; save the file as UTF-8".into(),
        '^' => "goal meta-events (`^!`) are not supported".into(),
        '\\' => "`\\` has no meaning here; inequality is written `\\==`".into(),
        '“' | '”' | '‘' | '’' => format!("{letter} is a curly quote; write a straight one"),
        _ => format!("{letter:?} has no meaning here"),
    }
}
