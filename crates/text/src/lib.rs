//! Decodes the text files that users write: scenarios, maps, plans, AgentSpeak programs and the bridge's settings. It also
//! keeps their text from becoming formulas in tables.
//!
//! This crate is for Ecotone's other crates, and may change in any release.

use encoding_rs::{UTF_8, WINDOWS_1252};

/// Decodes UTF-8 with or without a byte-order mark, UTF-16 with one, or Windows-1252, and ends every line with `\n`.
///
/// Bytes that contradict their byte-order mark become U+FFFD.
pub fn decode(bytes: &[u8]) -> String {
    // A statistical detector cannot make this choice: a file with few accented letters gives it too little to go on.
    let unless_marked = if str::from_utf8(bytes).is_ok() { UTF_8 } else { WINDOWS_1252 };
    let (text, _, _) = unless_marked.decode(bytes);
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// A cell of a table, with an apostrophe before whatever could start a formula. A spreadsheet that expects semicolons or tabs starts a
/// cell after each, whatever the quotation marks.
pub fn escape_formulas(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    let mut is_start = true;
    for letter in text.chars() {
        if is_start && "=+-@＝＋－＠".contains(letter) {
            safe.push('\'');
        }
        safe.push(letter);
        is_start = ";\t\r\n".contains(letter) || (is_start && (letter.is_whitespace() || letter == '"'));
    }
    safe
}

#[cfg(test)]
mod tests {
    use super::{WINDOWS_1252, decode};

    /// A scenario, an AgentSpeak program, a CSV file and a JSON file, each with `@` for some words.
    const TEMPLATES: [&str; 4] = [
        "name = \"@\"\n",
        "!start.\n+!start <- .print(\"@\").\n",
        "name,seed\n@,1\n",
        "{\n\"Password\": \"@\"\n}",
    ];
    /// chardetng or charset-normalizer-rs misreads each of the first five.
    const WORDS: [&str; 12] =
        ["naïve", "5€", "±½", "Þór ½", "àâ", "é", "niño", "Straße", "cœur", "20°C", "“fox”", "it’s"];

    fn in_every_encoding(text: &str) -> [Vec<u8>; 5] {
        let marked = format!("\u{feff}{text}");
        [
            text.as_bytes().to_vec(),
            marked.as_bytes().to_vec(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            WINDOWS_1252.encode(text).0.into_owned(),
        ]
    }

    #[test]
    fn short_western_texts_read_the_same_in_every_encoding_and_with_any_line_ends() {
        for template in TEMPLATES {
            for words in WORDS {
                let text = template.replace('@', words);
                for line_end in ["\n", "\r\n", "\r"] {
                    for bytes in in_every_encoding(&text.replace('\n', line_end)) {
                        assert_eq!(decode(&bytes), text, "{bytes:x?}");
                    }
                }
            }
        }
    }

    #[test]
    fn windows_1252_is_not_taken_for_latin_1() {
        assert_eq!(decode(b"\x80 \x93\x9c\x94 \xb0"), "€ “œ” °");
    }

    #[test]
    fn a_byte_order_mark_overrules_the_bytes_after_it() {
        assert_eq!(decode(b"\xef\xbb\xbfcaf\xe9"), "caf\u{fffd}");
    }
}
