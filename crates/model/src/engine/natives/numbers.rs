//! Arithmetic as Python 3.11 has it, where that is more than an instruction.

use super::Outcome;
use crate::{
    colour::{self, parse_colour},
    engine::{Context, float_text},
    schema::Texts,
};

/// A function of `math` that takes one float.
pub(crate) type MathFunction = (&'static str, fn(f64) -> f64);

pub(crate) const MATH_FUNCTIONS: [MathFunction; 23] = [
    ("acos", libm::acos),
    ("acosh", libm::acosh),
    ("asin", libm::asin),
    ("asinh", libm::asinh),
    ("atan", libm::atan),
    ("atanh", libm::atanh),
    ("cbrt", libm::cbrt),
    ("cos", libm::cos),
    ("cosh", libm::cosh),
    ("erf", libm::erf),
    ("erfc", libm::erfc),
    ("exp", libm::exp),
    ("expm1", libm::expm1),
    ("gamma", libm::tgamma),
    ("lgamma", libm::lgamma),
    ("log", libm::log),
    ("log10", libm::log10),
    ("log1p", libm::log1p),
    ("log2", libm::log2),
    ("sin", libm::sin),
    ("sinh", libm::sinh),
    ("tan", libm::tan),
    ("tanh", libm::tanh),
];

fn floats<const N: usize>(context: &Context) -> [f64; N] {
    context.arguments().map(f64::from_bits)
}

/// Refuses NaN, and an infinite result from finite arguments. `call` shows what was worked out.
#[inline]
fn checked(result: f64, arguments: &[f64], call: impl Fn() -> String) -> Outcome {
    if result.is_nan() {
        Err(format!("{} is not defined", call()).into())
    } else if result.is_infinite() && arguments.iter().all(|argument| argument.is_finite()) {
        Err(format!("{} is not defined, or is too large for a float", call()).into())
    } else {
        Ok(result.to_bits())
    }
}

pub(super) fn math(context: &mut Context) -> Outcome {
    let [number, value] = context.arguments();
    let (name, function) = MATH_FUNCTIONS[number as usize];
    let value = f64::from_bits(value);
    checked(function(value), &[value], || format!("math.{name}({})", float_text(value)))
}

pub(super) fn atan2(context: &mut Context) -> Outcome {
    let [y, x] = floats(context);
    Ok(libm::atan2(y, x).to_bits())
}

pub(super) fn hypot(context: &mut Context) -> Outcome {
    let [x, y] = floats(context);
    Ok(libm::hypot(x, y).to_bits())
}

pub(super) fn fmod(context: &mut Context) -> Outcome {
    let [x, y] = floats(context);
    checked(libm::fmod(x, y), &[x, y], || format!("math.fmod({}, {})", float_text(x), float_text(y)))
}

pub(super) fn float_power(context: &mut Context) -> Outcome {
    let [base, exponent] = floats(context);
    checked(libm::pow(base, exponent), &[base, exponent], || {
        format!("({}) ** {}", float_text(base), float_text(exponent))
    })
}

pub(super) fn int_power(context: &mut Context) -> Outcome {
    let [base, exponent] = context.arguments().map(|word| word as i64);
    if exponent < 0 {
        return Err(format!("{base} ** {exponent} is no int; make the base a float, as in `2.0 ** n`").into());
    }
    // Beyond this only -1, 0 and 1 have a power that fits, and only evenness counts.
    let reduced = exponent.min(64 + exponent % 2) as u32;
    let power = base
        .checked_pow(reduced)
        .ok_or_else(|| format!("{base} ** {exponent} is too large for an int, which has 64 bits"))?;
    Ok(power as u64)
}

/// The quotient and the remainder. The remainder has the divisor's sign.
fn floor_divide(context: &Context, symbol: &str) -> Result<[f64; 2], crate::state::Fault> {
    let [dividend, divisor] = floats(context);
    let mut remainder = if dividend.abs() < divisor.abs() { dividend } else { libm::fmod(dividend, divisor) };
    if remainder.is_nan() {
        let problem = if divisor == 0.0 { "divides by zero" } else { "is not a number (NaN)" };
        return Err(format!("{} {symbol} {} {problem}", float_text(dividend), float_text(divisor)).into());
    }
    let mut quotient = (dividend - remainder) / divisor;
    if remainder == 0.0 {
        remainder = 0.0_f64.copysign(divisor);
    } else if (remainder < 0.0) != (divisor < 0.0) {
        remainder += divisor;
        quotient -= 1.0;
    }
    // The division may have left it just off a whole number.
    let whole = if quotient - quotient.floor() > 0.5 { quotient.ceil() } else { quotient.floor() };
    Ok([if quotient == 0.0 { 0.0_f64.copysign(dividend / divisor) } else { whole }, remainder])
}

pub(super) fn float_floor_divide(context: &mut Context) -> Outcome {
    Ok(floor_divide(context, "//")?[0].to_bits())
}

pub(super) fn float_modulo(context: &mut Context) -> Outcome {
    Ok(floor_divide(context, "%")?[1].to_bits())
}

/// Rounds once, even for ints that no float holds. The divisor is not 0.
pub(super) fn int_divide(context: &mut Context) -> Outcome {
    let [dividend, divisor] = context.arguments().map(|word| word as i64);
    let magnitude = u128::from(dividend.unsigned_abs());
    let shift = magnitude.leading_zeros().min(127);
    let by = u128::from(divisor.unsigned_abs().max(1));
    // The quotient has at least 64 bits, so its last can say whether anything was left over.
    let quotient = ((magnitude << shift) / by) | u128::from(!(magnitude << shift).is_multiple_of(by));
    let result = libm::scalbn(quotient as f64, -(shift as i32));
    Ok(if (dividend < 0) == (divisor < 0) { result } else { -result }.to_bits())
}

/// By the exact decimal value, with halves going to the even digit.
pub(super) fn round_to(context: &mut Context) -> Outcome {
    let [value, digits] = context.arguments();
    let value = f64::from_bits(value);
    let digits = digits as i64;
    if digits < 0 {
        return Err(format!(
            "`round` takes no negative number of digits, and has {digits}; divide before rounding"
        )
        .into());
    }
    context.charge(100)?;
    Ok(format!("{value:.*}", digits.min(400) as usize).parse().unwrap_or(value).to_bits())
}

pub(super) fn blend(context: &mut Context) -> Outcome {
    let [from, to, share] = context.arguments();
    let [from, to] = [from, to].map(|text| parse_colour(&context.state().texts.get(text)));
    Ok(Texts::colour(colour::blend([from?, to?], f64::from_bits(share))))
}
