//! The user's own sets: a CSV file with a setting at the head of each column, as any spreadsheet saves it.

use std::path::Path;

use ecotone_world::internal::read_text;
use toml::Value as Toml;

use super::{Factor, FactorRow, MAX_SETS, Settings, SheetOrigin, numerals};
use crate::{
    LabError,
    sweep::{Value, value::PYTHON},
};

/// A file with one column is read with the first of these, which leaves its decimal commas alone.
const DELIMITERS: [u8; 4] = [b';', b',', b'\t', b'|'];
/// How far down the header is looked for.
const MAX_TITLE_ROWS: usize = 100;
/// The settings whose text is the user's own. All other words are Ecotone's, and in lower case.
const FREE_TEXT: [&str; 5] = ["name", "paint", "screen", "folder", "height_map"];

/// What R writes for an empty cell.
const NOT_AVAILABLE: &str = "NA";

const COMMA_ADVICE: &str =
    "If commas both part the cells and mark decimals, save the file with semicolons or with decimal points";

/// A row that is not empty.
struct Line {
    number: u64,
    cells: Vec<String>,
    /// Whether it is a header that was written as a comment.
    is_commented: bool,
}

struct SheetColumn<'a> {
    index: usize,
    key: String,
    /// What the scenario has, in the setting's type.
    usual: Option<&'a Toml>,
}

pub(super) fn factor(path: &Path, settings: &Settings) -> Result<Factor, LabError> {
    let text = read_text(path)?;
    let refuse =
        |line: &Line, problem: String| LabError::Row { path: path.into(), line: line.number, problem };
    let location = |line: &Line| format!("{}, line {}", path.display(), line.number);
    let Some((delimiter, header)) = find_header(&text, settings) else {
        let cause = "no row names a setting. Head each column with one, such as species.fox.count";
        return Err(LabError::reading(path, cause));
    };
    // Where the header is a comment, so is a footer.
    let is_comment = |line: &Line| header.is_commented && line.cell(0).starts_with("# ");
    let is_data =
        |line: &Line| line.number > header.number && line.cells != header.cells && !is_comment(line);
    let body: Vec<_> = lines(&text, delimiter, settings).filter(is_data).take(MAX_SETS + 1).collect();
    if body.is_empty() || body.len() > MAX_SETS {
        return Err(refuse(&header, format!("there must be from 1 to {MAX_SETS} rows below this header")));
    }
    if let Some(last) = body.last().filter(|last| last.cells.concat().contains(['\n', '\r']))
        && text.matches('"').count() % 2 == 1
    {
        return Err(refuse(
            last,
            "a quotation mark is never closed, so it takes in all the rows below".into(),
        ));
    }
    let columns = columns(&header, &body, settings).map_err(|(line, problem)| refuse(line, problem))?;
    if let Some(column) =
        columns.iter().find(|column| delimiter == b',' && column.may_have_split_decimals(&header, &body))
    {
        let problem = format!("the notes after `{}` may be its decimals. {COMMA_ADVICE}", column.key);
        return Err(refuse(&body[0], problem));
    }
    let numeric = columns.iter().filter(|column| column.usual.is_none_or(is_number));
    let point =
        numerals::decimal_mark(numeric.flat_map(|column| body.iter().map(|line| line.cell(column.index))));

    let row = |(row_index, line): (usize, &Line)| {
        let value = |column: &SheetColumn| {
            let text = line.cell(column.index);
            // Where commas part the cells, a point in a decimal is a decimal point.
            let is_plain =
                delimiter == b',' && !text.contains(',') && column.usual.is_some_and(Toml::is_float);
            let read = column.read(text, point.or(is_plain.then_some('.')));
            read.map_err(|problem| refuse(line, format!("`{}` is {text:?}, which {problem}", column.key)))
        };
        let origin = Some(SheetOrigin { row: row_index + 1, line: location(line) });
        Ok(FactorRow { values: columns.iter().map(value).collect::<Result<_, _>>()?, origin })
    };
    let rows = body.iter().enumerate().map(row).collect::<Result<_, LabError>>()?;
    Ok(Factor {
        is_grid_axis: columns.len() == 1,
        keys: columns.into_iter().map(|column| (column.key, location(&header))).collect(),
        rows,
    })
}

/// The first row that names a setting, under the delimiter that makes it name most. A title may start with a word such
/// as "Name", so a row with a dotted key goes first, and a comment last.
fn find_header(text: &str, settings: &Settings) -> Option<(u8, Line)> {
    let keys =
        |line: &Line| line.cells.iter().filter(|cell| is_key(cell, settings)).cloned().collect::<Vec<_>>();
    let is_dotted = |line: &Line| keys(line).iter().any(|key| key.contains('.'));
    let header = |delimiter| {
        let naming =
            lines(text, delimiter, settings).take(MAX_TITLE_ROWS).filter(|line| !keys(line).is_empty());
        naming.min_by_key(|line| (!is_dotted(line), line.is_commented)).map(|line| (delimiter, line))
    };
    DELIMITERS
        .into_iter()
        .rev()
        .filter_map(header)
        .max_by_key(|(_, line)| (is_dotted(line), keys(line).len()))
}

/// Whether `cell` looks like the key of a setting. The scenario checks it later, and suggests what was meant.
fn is_key(cell: &str, settings: &Settings) -> bool {
    let key = settings.spelling(cell);
    let is_known = match key.split_once('.') {
        Some((root, _)) => root == "map" || settings.get(root).is_some_and(Toml::is_table),
        None => settings.get(&key).is_some_and(|value| !value.is_table()),
    };
    is_known && key.chars().all(|letter| letter.is_alphanumeric() || "._-".contains(letter))
}

fn lines(text: &str, delimiter: u8, settings: &Settings) -> impl Iterator<Item = Line> {
    let mut reader = csv::ReaderBuilder::new();
    reader.has_headers(false).flexible(true).delimiter(delimiter);
    // Text in memory, in rows of any length, cannot fail to be read.
    reader.from_reader(text.as_bytes()).into_records().map_while(Result::ok).filter_map(move |record| {
        let start = record.position()?;
        let skipped = text.as_bytes()[start.byte() as usize..].iter().take_while(|&&byte| byte == b'\n');
        let mut cells: Vec<_> = record.iter().map(strip_cell).collect();
        let key = commented_key(cells.first()?, settings);
        let is_commented = key.is_some();
        if let Some(key) = key {
            cells[0] = key;
        }
        let is_empty = cells.iter().all(String::is_empty);
        if is_empty {
            return None;
        }
        Some(Line { number: start.line() + skipped.count() as u64, cells, is_commented })
    })
}

/// `numpy.savetxt` puts `# ` before the header. `# name` heads a column of notes, although a scenario has a name.
fn commented_key(cell: &str, settings: &Settings) -> Option<String> {
    let key = cell.strip_prefix('#')?.trim_start();
    let is_word = !key.contains('.') && settings.get(&settings.spelling(key)).is_some_and(Toml::is_str);
    if is_key(key, settings) && !is_word { Some(key.into()) } else { None }
}

/// `cell` without spaces, the mark that keeps text from being a formula, or quotation marks that came after a space.
fn strip_cell(cell: &str) -> String {
    let cell = cell.trim_matches(|letter: char| letter.is_whitespace() || letter == '\u{feff}');
    let unquoted = cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    unquoted.or(cell.strip_prefix('\'')).unwrap_or(cell).into()
}

/// Leaves out notes, whose heading starts with `#`, and what has no heading and is empty or numbers the rows.
fn columns<'a, 'b>(
    header: &'b Line,
    body: &'b [Line],
    settings: &'a Settings,
) -> Result<Vec<SheetColumn<'a>>, (&'b Line, String)> {
    let mut columns = Vec::new();
    for index in 0..body.iter().chain([header]).map(|line| line.cells.len()).max().unwrap_or(0) {
        let heading = header.cell(index);
        let numbers_rows = index == 0 && body.iter().all(|line| line.cell(0).parse::<u64>().is_ok());
        if is_key(heading, settings) {
            let key = settings.spelling(heading);
            columns.push(SheetColumn { index, usual: settings.get(&key), key });
        } else if heading.is_empty() && !numbers_rows {
            if let Some(line) = body.iter().find(|line| !line.cell(index).is_empty()) {
                let problem = format!("{:?} is under no heading. {COMMA_ADVICE}", line.cell(index));
                return Err((line, problem));
            }
        } else if !heading.is_empty() && !heading.starts_with('#') {
            let advice =
                "write one such as species.fox.count, or start the heading with # if it is for notes";
            return Err((header, format!("the heading {heading:?} is not a setting; {advice}")));
        } else if let Some(key) = commented_key(heading, settings) {
            tracing::warn!("the column {heading:?} is taken for notes; remove the # to vary `{key}`");
        }
    }
    Ok(columns)
}

impl Line {
    fn cell(&self, index: usize) -> &str {
        self.cells.get(index).map_or("", String::as_str)
    }
}

impl SheetColumn<'_> {
    /// Whether it takes decimals, and both it and a column of notes after it have only digits.
    fn may_have_split_decimals(&self, header: &Line, body: &[Line]) -> bool {
        let has_only_digits =
            |index| body.iter().all(|line| line.cell(index).bytes().all(|byte| byte.is_ascii_digit()));
        self.usual.is_some_and(Toml::is_float)
            && header.cell(self.index + 1).starts_with('#')
            && body.iter().any(|line| !line.cell(self.index + 1).is_empty())
            && [self.index, self.index + 1].into_iter().all(has_only_digits)
    }

    /// An empty cell leaves the setting as it is. An error is worded to follow "which".
    fn read(&self, text: &str, point: Option<char>) -> Result<Option<Value>, String> {
        let truth = text.to_lowercase().parse().ok().map(Toml::Boolean);
        let value = match self.usual {
            _ if text.is_empty() || text == NOT_AVAILABLE => return Ok(None),
            Some(Toml::Boolean(_)) => {
                let digit = ["0", "1"].contains(&text).then_some(Toml::Boolean(text == "1"));
                truth.or(digit).ok_or("is not true or false")?
            }
            Some(Toml::String(_)) => self.word(text),
            Some(Toml::Array(_) | Toml::Table(_)) => {
                let parsed = text.parse().ok().filter(|value: &Toml| value.is_array() || value.is_table());
                parsed.ok_or("is not a list or a table as TOML writes it, such as [1.5, 4]")?
            }
            Some(usual) => {
                let number = number(text, point)?.ok_or("is not a number")?;
                if usual.is_integer() && number.as_float().is_some_and(|number| number.fract() != 0.0) {
                    return Err(format!("is not a whole number; {}", advice_on_fraction(text)));
                }
                number
            }
            None => number(text, point)?
                .or(truth)
                .or_else(|| text.parse().ok().filter(|_| text.starts_with(['[', '{'])))
                .unwrap_or_else(|| self.word(text)),
        };
        Value::new(value).map(Some).map_err(|problem| format!("cannot be: {problem}"))
    }

    fn word(&self, text: &str) -> Toml {
        let is_ours = !text.contains(['.', '/', '\\', '#', ':'])
            && !FREE_TEXT.contains(&self.key.rsplit('.').next().unwrap_or_default());
        match text.split_at_checked(PYTHON.len()) {
            Some((prefix, name)) if prefix.eq_ignore_ascii_case(PYTHON) => format!("{PYTHON}{name}").into(),
            _ if is_ours => text.to_lowercase().into(),
            _ => text.into(),
        }
    }
}

fn number(text: &str, point: Option<char>) -> Result<Option<Toml>, String> {
    if let Ok(whole) = text.parse() {
        return Ok(Some(Toml::Integer(whole)));
    }
    let number = match (numerals::read(text, '.'), numerals::read(text, ',')) {
        (Some(one), Some(other)) if one != other => match point {
            Some(point) => numerals::read(text, point),
            None => {
                let low = one.abs().min(other.abs());
                let high = one.abs().max(other.abs());
                return Err(format!(
                    "is ambiguous: it may mean {low} or {high}. Write it with no mark between thousands, and with \
                     more or fewer than three decimals"
                ));
            }
        },
        (one, other) => one.or(other),
    };
    Ok(number.map(Toml::Float))
}

/// A sampler such as SALib gives fractions for a count, and 1.500 may be meant as 1500.
fn advice_on_fraction(text: &str) -> &'static str {
    let is_whole = |point| numerals::read(text, point).is_some_and(|number| number.fract() == 0.0);
    if is_whole('.') || is_whole(',') {
        "write it with no mark between thousands, or if that mark is a decimal one, round the column"
    } else {
        "round the column"
    }
}

fn is_number(value: &Toml) -> bool {
    value.is_integer() || value.is_float()
}
