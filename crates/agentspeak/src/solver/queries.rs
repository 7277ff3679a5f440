//! The internal actions that can be part of a condition, apart from those on lists and strings.

use super::{ABSOLUTE, Continuation, Solver};
use crate::{
    builtin::Query,
    error::{EvalResult, mistake},
    syntax,
    term::{Arguments, Form, Term},
};

impl<'a> Solver<'a> {
    pub(super) fn query(
        &mut self,
        query: Query,
        name: &str,
        arguments: &[Term],
        base: u32,
        then: Continuation<'_, 'a>,
    ) -> EvalResult<bool> {
        use Query::*;
        // These take formulas, which are not to be worked out beforehand.
        let (result, index) = match (query, arguments) {
            (FindAll | SetOf, [template, formula, _]) => {
                let found = self.find_all(template, formula, base)?;
                let mut items: Vec<_> = found.into_iter().map(|solution| self.attach(solution)).collect();
                if query == SetOf {
                    items.sort();
                    items.dedup();
                }
                (self.check_size(Term::list(items))?, 2)
            }
            (Count, [formula, _]) => (Term::number(self.count(formula, base)?), 1),
            (Eval, [_, formula]) => {
                (Term::atom(if self.holds(formula, base)? { "true" } else { "false" }), 0)
            }
            (Desire | Intend, [goal]) => return self.solve_goals(goal, base, query == Desire, then),
            _ => {
                let mut values = Arguments::new();
                for argument in arguments {
                    values.push(self.resolve(argument, base)?);
                }
                return self.query_values(query, name, &values, then);
            }
        };
        Ok(self.unify(&arguments[index], base, &result, ABSOLUTE)? && then(self)?)
    }

    fn query_values(
        &mut self,
        query: Query,
        name: &str,
        values: &[Term],
        then: Continuation<'_, 'a>,
    ) -> EvalResult<bool> {
        use Query::*;
        let holds = match (query, values) {
            (Print | PrintLine, _) => {
                self.count_steps(values.iter().map(|value| 100 + value.shape().size as usize).sum())?;
                self.environment.print(values.iter().map(Term::plain).collect());
                true
            }
            (Fail, _) => false,
            (MyName, [name]) => self.unify_result(name, self.environment.name())?,
            (AllNames, [names]) => match self.environment.everybody() {
                Some(everybody) => self.unify_result(names, Term::list(everybody))?,
                None => {
                    return mistake(
                        "`.all_names` does not work in a world, where an agent knows only its percepts",
                    );
                }
            },
            (Random, [number]) => {
                let drawn = Term::number(self.environment.random());
                self.unify_result(number, drawn)?
            }
            (Random, [options, chosen]) => {
                let Some(options) = options.as_items() else {
                    return mistake(
                        "`.random` with 2 arguments picks from a list; with a count it is not supported",
                    );
                };
                match options.get((self.environment.random() * options.len() as f64) as usize) {
                    Some(option) => self.unify_result(chosen, option.clone())?,
                    None => false,
                }
            }
            (IsAtom, [term]) => matches!(term.0, Form::Atom(_)),
            (IsNumber, [term]) => matches!(term.0, Form::Number(_)),
            (IsString, [term]) => matches!(term.0, Form::Text(_)),
            (IsList, [term]) => matches!(term.0, Form::List(_)),
            (IsLiteral, [term]) => term.literal().is_some(),
            (IsStructure, [term]) => matches!(term.0, Form::Atom(_) | Form::Compound(_) | Form::List(_)),
            (IsGround, [term]) => self.detach(term, ABSOLUTE)?.0.variables == 0,
            (TermToString, [Term(Form::Variable(variable)), Term(Form::Text(text))]) => {
                self.count_steps(text.len())?;
                let Some(parsed) = syntax::term(text) else {
                    return mistake(format!("{text:?} is not a term"));
                };
                let term = self.attach(parsed);
                self.unify_result(&Term::variable(*variable), term)?
            }
            (TermToString, [term, text]) => {
                self.count_steps(term.shape().size as usize)?;
                self.unify_result(text, Term::text(&term.to_string()))?
            }
            (AddAnnotation, [target, annotation, result]) => {
                self.count_steps(target.shape().size as usize)?;
                let add = |term: &Term| {
                    term.literal().map_or(term.clone(), |literal| literal.annotated(annotation.clone()))
                };
                let annotated = target
                    .as_items()
                    .map_or_else(|| add(target), |all| Term::list(all.iter().map(add).collect()));
                self.unify_result(result, annotated)?
            }
            _ => return self.query_sequences(query, name, values, then),
        };
        Ok(holds && then(self)?)
    }

    /// Unifies an argument with a result.
    pub(super) fn unify_result(&mut self, argument: &Term, result: Term) -> EvalResult<bool> {
        let result = self.check_size(result)?;
        self.unify(argument, ABSOLUTE, &result, ABSOLUTE)
    }

    /// Calls `then` for each goal under way that unifies with `wanted`. With `unadopted`, goals that wait for a plan
    /// count too.
    fn solve_goals(
        &mut self,
        wanted: &Term,
        base: u32,
        unadopted: bool,
        then: Continuation<'_, 'a>,
    ) -> EvalResult<bool> {
        let agent = self.agent;
        let own = self.frames;
        let frames = own.iter().chain(agent.intentions.iter().flat_map(|intention| &intention.frames));
        let waiting = agent.events.iter().filter(|_| unadopted).map(|pending| &pending.event);
        let goals = frames.map(|frame| &frame.event).chain(waiting).filter(|event| event.is_goal());
        self.try_each(goals, |solver, goal| {
            Ok(solver.unify_with_source(wanted, base, &goal.literal)? && then(solver)?)
        })
    }
}
