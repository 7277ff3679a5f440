//! f-strings, and the messages of `print`, `assert` and `stop`.

use ruff_python_ast::{
    ConversionFlag, ExprFString, FStringPart, InterpolatedElement, InterpolatedStringElement,
};
use ruff_text_size::Ranged;

use super::{
    Lowering,
    emit::native,
    value::{Arguments, Value},
};
use crate::{
    compile::module::Checked,
    ir::{Format, Piece, Word},
    limits::MAX_WORDS,
    types::Type,
};

impl<'a> Lowering<'a, '_> {
    pub(super) fn f_string(&mut self, text: &'a ExprFString) -> Checked<Value<'a>> {
        let mut pieces = Vec::new();
        let mut words = Vec::new();
        for part in &text.value {
            let elements = match part {
                FStringPart::Literal(literal) => {
                    pieces.push(Piece::Text(literal.value.to_string()));
                    continue;
                }
                FStringPart::FString(text) => &text.elements,
            };
            for element in elements {
                match element {
                    InterpolatedStringElement::Literal(literal) => {
                        pieces.push(Piece::Text(literal.value.to_string()))
                    }
                    InterpolatedStringElement::Interpolation(field) => {
                        self.within(field.range(), |this| this.field(field, &mut pieces, &mut words))?
                    }
                }
            }
        }
        Ok(Value::Message(pieces, words))
    }

    fn field(
        &mut self,
        field: &'a InterpolatedElement,
        pieces: &mut Vec<Piece>,
        words: &mut Vec<Word>,
    ) -> Checked<()> {
        let data = self.data_of(&field.expression)?;
        let spec =
            field.format_spec.as_ref().map_or("", |spec| &self.module.program.source.text[spec.range()]);
        let decimals = |suffix: char| {
            spec.strip_prefix('.')?
                .strip_suffix(suffix)?
                .parse()
                .ok()
                .filter(|&decimals: &usize| decimals <= 30)
        };
        let format = match (decimals('f'), decimals('%')) {
            _ if field.conversion != ConversionFlag::None || field.debug_text.is_some() => None,
            _ if spec.is_empty() => Some(Format::Plain),
            (fixed, percent) => fixed.map(Format::Fixed).or(percent.map(Format::Percent)),
        };
        let Some(format) = format else {
            return self.refuse("an f-string shows a value as `{value}`, `{value:.2f}` or `{value:.1%}`");
        };
        let data = if format == Format::Plain { data } else { self.expect(data.into(), &Type::Float)? };
        self.add_to_message(pieces, words, Value::Message(vec![Piece::Value(data.ty, format)], data.words))
    }

    pub(super) fn add_to_message(
        &mut self,
        pieces: &mut Vec<Piece>,
        words: &mut Vec<Word>,
        value: Value<'a>,
    ) -> Checked<()> {
        if let Value::Message(more_pieces, more_words) = value {
            pieces.extend(more_pieces);
            words.extend(more_words);
        } else {
            let data = self.data(value)?;
            pieces.push(Piece::Value(data.ty, Format::Plain));
            words.extend(data.words);
        }
        if words.len() > MAX_WORDS {
            self.refuse(format!("one message shows at most {MAX_WORDS} numbers; print it in parts"))
        } else {
            Ok(())
        }
    }

    pub(super) fn print(&mut self, mut arguments: Arguments<'a>) -> Checked<Value<'a>> {
        let values = std::mem::take(&mut arguments.positional);
        let mut options = [String::from(" "), String::from("\n")];
        for (option, given) in
            options.iter_mut().zip(self.named_arguments("print", &["sep", "end"], arguments)?)
        {
            if let Some(given) = given {
                *option = self.constant_text(given)?;
            }
        }
        let [separator, end] = options;
        let mut pieces = Vec::new();
        let mut words = Vec::new();
        for (place, value) in values.into_iter().enumerate() {
            if place > 0 {
                pieces.push(Piece::Text(separator.clone()));
            }
            self.at_place(place, |this| this.add_to_message(&mut pieces, &mut words, value))?;
        }
        pieces.push(Piece::Text(end));
        let site = self.site(pieces, words, None);
        self.call_at(native("print"), site);
        Ok(Value::none())
    }

    pub(super) fn stop(&mut self, arguments: Arguments<'a>) -> Checked<Value<'a>> {
        let [reason] = self.all_arguments("stop", ["reason"], arguments)?;
        let mut pieces = Vec::new();
        let mut words = Vec::new();
        self.add_to_message(&mut pieces, &mut words, reason)?;
        if pieces.iter().any(|piece| matches!(piece, Piece::Value(ty, _) if ty.holds_local_list())) {
            return self.refuse("the reason for stopping cannot show a list");
        }
        let site = self.site(pieces, words, None);
        self.change_at(native("stop"), site).map(|_| Value::none())
    }
}
