//! `match`.

use ruff_python_ast::{Pattern, Singleton, StmtMatch};
use ruff_text_size::Ranged;

use super::{
    Lowering,
    flow::Arm,
    value::{Data, Value},
};
use crate::{compile::module::Checked, ir::Word, types::Type};

impl<'a> Lowering<'a, '_> {
    pub(super) fn match_statement(&mut self, statement: &'a StmtMatch) -> Checked<()> {
        let subject = self.expression(&statement.subject)?;
        let subject = self.data(subject)?;
        let mut covered = Vec::new();
        let mut ends = Vec::new();
        for case in statement.cases.iter() {
            let mut members = Vec::new();
            let [matches, mut otherwise] = self.pattern(&case.pattern, &subject, &mut members)?;
            self.merge(matches)?;
            match &case.guard {
                Some(guard) => {
                    let [holds, fails] = self.test(guard)?;
                    otherwise.extend(fails);
                    self.merge(holds)?;
                }
                None => covered.extend(members),
            }
            self.statements(&case.body)?;
            ends.extend(self.put_aside(Value::none()));
            self.merge(otherwise)?;
        }
        let is_exhaustive = match subject.ty {
            Type::Enum(id) => {
                (0..self.schema().enums[id].members.len()).all(|member| covered.contains(&member.into()))
            }
            _ => false,
        };
        if !is_exhaustive {
            ends.extend(self.put_aside(Value::none()));
        }
        self.merge(ends).map(drop)
    }

    /// The ways on which it matches and does not. The values that it names are added to `members`.
    fn pattern(
        &mut self,
        pattern: &'a Pattern,
        subject: &Data,
        members: &mut Vec<Word>,
    ) -> Checked<[Vec<Arm<'a>>; 2]> {
        self.within(pattern.range(), |this| {
            let truth = match pattern {
                Pattern::MatchValue(pattern) => {
                    let value = this.expression(&pattern.value)?;
                    let value = this.data(value)?;
                    members.push(value.word());
                    this.equal(subject.clone(), value)?
                }
                Pattern::MatchSingleton(pattern) if pattern.value == Singleton::None => {
                    this.equal(subject.clone(), Data::none())?
                }
                Pattern::MatchSingleton(pattern) if *subject.ty.required() == Type::Bool => this.equal(
                    subject.clone(),
                    Data::bool(Word::Int((pattern.value == Singleton::True).into())),
                )?,
                Pattern::MatchClass(pattern)
                    if pattern.arguments.patterns.is_empty() && pattern.arguments.keywords.is_empty() =>
                {
                    let class = this.expression(&pattern.cls)?;
                    this.is_instance_of(subject.clone().into(), class)?
                }
                Pattern::MatchAs(pattern) => {
                    if let Some(name) = &pattern.name {
                        this.bind(name.as_str(), subject.clone().into());
                    }
                    return match &pattern.pattern {
                        Some(inner) => this.pattern(inner, subject, members),
                        None => Ok([this.put_aside(Value::none()).into_iter().collect(), Vec::new()]),
                    };
                }
                Pattern::MatchOr(choices) => return this.any_pattern(&choices.patterns, subject, members),
                Pattern::MatchSequence(sequence) => return this.all_patterns(&sequence.patterns, subject),
                _ => {
                    return this
                        .refuse("a `case` has a value, a class with `()`, a tuple of those, a name or `_`");
                }
            };
            Ok(this.split(truth))
        })
    }

    fn any_pattern(
        &mut self,
        patterns: &'a [Pattern],
        subject: &Data,
        members: &mut Vec<Word>,
    ) -> Checked<[Vec<Arm<'a>>; 2]> {
        let mut matches = Vec::new();
        for pattern in patterns {
            let [holds, fails] = self.pattern(pattern, subject, members)?;
            matches.extend(holds);
            self.merge(fails)?;
        }
        Ok([matches, self.put_aside(Value::none()).into_iter().collect()])
    }

    fn all_patterns(&mut self, patterns: &'a [Pattern], subject: &Data) -> Checked<[Vec<Arm<'a>>; 2]> {
        let parts = match &subject.ty {
            Type::Never => vec![Data::never(); patterns.len()],
            Type::Tuple(parts) if parts.len() == patterns.len() => subject.parts().unwrap_or_default(),
            other => {
                return self.refuse(format!(
                    "this matches a tuple of {}, and the value is `{}`",
                    patterns.len(),
                    self.name_of(other)
                ));
            }
        };
        let mut otherwise = Vec::new();
        for (pattern, part) in patterns.iter().zip(&parts) {
            let [holds, fails] = self.pattern(pattern, part, &mut Vec::new())?;
            otherwise.extend(fails);
            self.merge(holds)?;
        }
        Ok([self.put_aside(Value::none()).into_iter().collect(), otherwise])
    }
}
