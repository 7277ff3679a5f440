//! Numbers as spreadsheets write them, in any country.

const MARKS: [char; 2] = ['.', ','];
/// These only ever stand between thousands.
const SPACERS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

/// What `text` means if `point` is the decimal mark, and the other mark stands between thousands.
pub(super) fn read(text: &str, point: char) -> Option<f64> {
    let text = text.replace('−', "-");
    let (text, is_percentage) =
        text.strip_suffix('%').map_or((&*text, false), |rest| (rest.trim_end(), true));
    let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let exponent = exponent.parse::<i32>().ok()?.checked_sub(if is_percentage { 2 } else { 0 })?;
    let (sign, digits) = digits.split_at(usize::from(digits.starts_with(['+', '-'])));
    let (whole, fraction) = digits.split_once(point).unwrap_or((digits, ""));

    let groups: Vec<_> = whole.split(|letter| MARKS.contains(&letter) || SPACERS.contains(&letter)).collect();
    let is_grouped_well = groups.len() == 1
        || ((1..=3).contains(&groups[0].len())
            && !groups[0].starts_with('0')
            && groups[1..].iter().all(|group| group.len() == 3));
    let all_digits =
        groups.iter().chain([&fraction]).all(|part| part.bytes().all(|byte| byte.is_ascii_digit()));
    let number = format!("{sign}{}.{fraction}e{exponent}", groups.concat()).parse().ok();
    number.filter(|number: &f64| is_grouped_well && all_digits && number.is_finite())
}

/// The decimal mark of a file with these numbers, if some of them settle it and none contradicts those.
pub(super) fn decimal_mark<'a>(numbers: impl Iterator<Item = &'a str> + Clone) -> Option<char> {
    let is_shown = |[mark, other]: [char; 2]| {
        numbers.clone().any(|text| read(text, mark).is_some() && read(text, other).is_none())
    };
    match (is_shown(['.', ',']), is_shown([',', '.'])) {
        (true, false) => Some('.'),
        (false, true) => Some(','),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_mark_gives_its_own_reading() {
        let readings = [
            ("40", Some(40.0), Some(40.0)),
            ("0,5", None, Some(0.5)),
            ("0.125", Some(0.125), None),
            ("1,500", Some(1500.0), Some(1.5)),
            ("1.234,5", None, Some(1234.5)),
            ("1\u{a0}600", Some(1600.0), Some(1600.0)),
            ("−2,5E-03", None, Some(-0.0025)),
            ("7 %", Some(0.07), Some(0.07)),
            (".5", Some(0.5), None),
            ("12 34", None, None),
            ("1.2.3", None, None),
            ("inf", None, None),
            ("-", None, None),
            ("1e999", None, None),
        ];
        for (text, with_point, with_comma) in readings {
            assert_eq!((read(text, '.'), read(text, ',')), (with_point, with_comma), "{text}");
        }
    }
}
