//! Text files and paths, as people on any system write them.

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use crate::error::WorldError;

const MAX_FILE: u64 = 64 << 20;
const BACKSLASH_ADVICE: &str = "a backslash between double quotation marks starts an escape. Write a path with `/`, \
                                or put the text in 'single quotation marks'";

/// The text of a file in UTF-8, UTF-16 with a byte-order mark, or Windows-1252, with every line ending as `\n`.
pub fn read(path: &Path) -> Result<String, WorldError> {
    let refuse =
        |why: &dyn std::fmt::Display| WorldError::Input(format!("cannot read {}: {why}", path.display()));
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_FILE + 1).read_to_end(&mut bytes))
        .map_err(|error| refuse(&error))?;
    if bytes.len() as u64 > MAX_FILE {
        return Err(refuse(&"it is larger than 64 MiB"));
    }
    let text = ecotone_text::decode(&bytes);
    if text.contains('\0') {
        return Err(refuse(&"it is not a text file; save it as UTF-8"));
    }
    Ok(text)
}

/// The number, from 1, of the line that holds the byte at `offset`.
pub(crate) fn line_at(text: &str, offset: usize) -> usize {
    text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1
}

/// Where a path that is written in a file in `folder` leads. Either slash parts its names.
pub(crate) fn path_from(folder: &Path, written: &str) -> PathBuf {
    folder.join(written.replace('\\', "/"))
}

/// Why `text` is not TOML. What is pasted from a page or a document often has characters that only look right.
pub fn toml_problem(text: &str, error: &toml::de::Error) -> String {
    let (before, after) =
        text.split_at_checked(error.span().map_or(0, |span| span.start)).unwrap_or_default();
    let line = [before.rsplit('\n').next(), after.lines().next()].map(Option::unwrap_or_default).concat();
    // The parser stops at a bad escape, or at the end of the line if the last backslash took the closing mark.
    let is_about_escape = ["escape", "unicode"].iter().any(|word| error.message().contains(word));
    if line.contains('\\') && (is_about_escape || line.trim_end().ends_with("\\\"")) {
        return format!("this is not valid TOML: {BACKSLASH_ADVICE}");
    }
    let hint = match line.chars().find(|letter| "\u{a0}“”‘’".contains(*letter)) {
        Some('\u{a0}') => "; the line has a no-break space in place of a plain one",
        Some(_) => "; the line has curly quotation marks in place of straight ones",
        None => "",
    };
    format!("this is not valid TOML: {}{hint}", error.message().trim())
}

/// The rest of a sentence about a path such as `"maps\north.png"`, whose backslash TOML has read as an escape.
pub fn escape_in_path(path: &str) -> Option<String> {
    if !path.contains(char::is_control) {
        return None;
    }
    let mut written = String::new();
    for letter in path.chars() {
        match letter {
            '\u{8}' => written.push_str("\\b"),
            '\u{c}' => written.push_str("\\f"),
            '\u{1b}' => written.push_str("\\e"),
            _ if letter.is_control() => written.extend(letter.escape_default()),
            _ => written.push(letter),
        }
    }
    Some(format!("is \"{written:.300}\", but {BACKSLASH_ADVICE}"))
}
