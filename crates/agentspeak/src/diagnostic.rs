//! Mistakes in a source, and where they are.

use std::fmt;

/// A line is quoted only this many characters to either side of the mistake.
const MAX_QUOTED_CHARACTERS: usize = 80;

/// An error or a warning.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// The file, as the user would name it.
    pub file: String,
    /// The line, from 1, or 0 if the message concerns the whole file.
    pub line: usize,
    /// The column in characters, from 1.
    pub column: usize,
    /// What is wrong.
    pub message: String,
    /// The source line, with a mark under the place.
    excerpt: String,
}

impl Diagnostic {
    pub(crate) fn about(file: &str, message: impl ToString) -> Self {
        Self { file: file.into(), line: 0, column: 0, message: message.to_string(), excerpt: String::new() }
    }

    /// `offset` is in bytes.
    pub(crate) fn at(file: &str, text: &str, offset: usize, message: impl ToString) -> Self {
        let (before, after) = text.split_at(offset);
        let lead = &before[before.rfind('\n').map_or(0, |end| end + 1)..];
        let line = before.matches('\n').count() + 1;
        let column = lead.chars().count() + 1;
        let plain = |character: char| if character.is_control() { ' ' } else { character };
        let lead: String =
            lead.chars().skip(column.saturating_sub(MAX_QUOTED_CHARACTERS + 1)).map(plain).collect();
        let rest: String =
            after.lines().next().unwrap_or_default().chars().take(MAX_QUOTED_CHARACTERS).map(plain).collect();
        let gutter = line.to_string().len();
        let indent = lead.chars().count();
        let excerpt = format!("\n  {line} | {lead}{rest}\n  {:gutter$} | {:indent$}^", "", "");
        Self { line, column, excerpt, ..Self::about(file, message) }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { file, line, column, message, excerpt } = self;
        match line {
            0 => write!(formatter, "{file}: {message}"),
            _ => write!(formatter, "{file}:{line}:{column}: {message}{excerpt}"),
        }
    }
}

/// One error or more, in the order of the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostics(pub Vec<Diagnostic>);

impl fmt::Display for Diagnostics {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl std::error::Error for Diagnostics {}

impl From<Diagnostic> for Diagnostics {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}
