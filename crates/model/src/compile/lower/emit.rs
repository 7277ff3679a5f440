//! Writes instructions, and works out those whose operands are constants.

use super::{Lowering, value::Data};
use crate::{
    compile::module::Checked,
    engine::{Native, TOO_MUCH_WORK, natives},
    ir::{
        Binary, Block, BlockId, Exit, Format, Instruction, Memory, Piece, Register, Site, Unary, Word, slot,
    },
    random::{INCREMENT, LAST_SHIFT, ROUNDS, name_key},
    schema::ArrayId,
    types::WordType,
};

/// What a mistake says, with `{}` for each value.
pub(super) type Complaint<'t> = (&'t str, &'t [&'t Data]);

pub(super) fn native(name: &str) -> &'static Native {
    natives::find(name).expect("the compiler names only natives that exist")
}

impl Lowering<'_, '_> {
    pub(super) fn emit(&mut self, instruction: Instruction) {
        self.instructions += 1;
        self.module.effort += 1;
        self.function.blocks[self.block].instructions.push(instruction);
    }

    pub(super) fn register(&mut self, is_float: bool) -> Register {
        self.function.is_float.push(is_float);
        self.function.is_float.len() as Register - 1
    }

    /// Emits an instruction that sets a new register.
    pub(super) fn compute(
        &mut self,
        is_float: bool,
        instruction: impl FnOnce(Register) -> Instruction,
    ) -> Word {
        let to = self.register(is_float);
        self.emit(instruction(to));
        Word::Register(to)
    }

    pub(super) fn is_float(&self, word: Word) -> bool {
        self.function.holds_float(word)
    }

    /// A new register that holds the word, and may be set again.
    pub(super) fn copy(&mut self, from: Word) -> Word {
        self.compute(self.is_float(from), |to| Instruction::Copy { to, from })
    }

    pub(super) fn set(&mut self, register: Word, from: Word) {
        if let Word::Register(to) = register {
            self.emit(Instruction::Copy { to, from });
        }
    }

    /// As if all at once, since a source may be a target too.
    pub(super) fn set_all(&mut self, pairs: Vec<(Word, Word)>) {
        let changed = pairs.into_iter().filter(|(to, from)| to != from);
        let copies: Vec<_> = changed.map(|(to, from)| (to, self.copy(from))).collect();
        for (to, from) in copies {
            self.set(to, from);
        }
    }

    /// Adds to a register.
    pub(super) fn advance(&mut self, counter: Word, by: Word) {
        let next = self.op(Binary::Add, counter, by);
        self.set(counter, next);
    }

    pub(super) fn op(&mut self, op: Binary, left: Word, right: Word) -> Word {
        match (op, left.constant(), right.constant()) {
            (_, Some(left), Some(right)) => constant(op.apply(left, right), op.gives_float()),
            (Binary::Add | Binary::Or | Binary::Sub, _, Some(0))
            | (Binary::Mul | Binary::Div, _, Some(1)) => left,
            (Binary::Add | Binary::Or, Some(0), _) => right,
            (Binary::And, Some(0), _) | (Binary::And, _, Some(0)) => Word::ZERO,
            _ => self.compute(op.gives_float(), |to| Instruction::Binary { to, op, operands: [left, right] }),
        }
    }

    pub(super) fn unary(&mut self, op: Unary, operand: Word) -> Word {
        match operand.constant() {
            Some(bits) => constant(op.apply(bits), op.gives_float()),
            None => self.compute(op.gives_float(), |to| Instruction::Unary { to, op, operand }),
        }
    }

    pub(super) fn not(&mut self, truth: Word) -> Word {
        self.op(Binary::Eq, truth, Word::ZERO)
    }

    pub(super) fn select(&mut self, condition: Word, then: Word, otherwise: Word) -> Word {
        match condition.constant() {
            Some(0) => otherwise,
            Some(_) => then,
            None if then == otherwise => then,
            None => self.compute(self.is_float(then), |to| Instruction::Select {
                to,
                condition,
                choices: [then, otherwise],
            }),
        }
    }

    pub(super) fn load(&mut self, array: ArrayId, index: Word, ty: WordType) -> Word {
        self.compute(ty == WordType::Float, |to| Instruction::Load {
            to,
            memory: Memory::Array(array),
            index,
        })
    }

    pub(super) fn load_int(&mut self, array: ArrayId, index: Word) -> Word {
        self.load(array, index, WordType::Int)
    }

    pub(super) fn store(&mut self, array: ArrayId, index: Word, value: Word) {
        self.emit(Instruction::Store { memory: Memory::Array(array), index, value });
    }

    pub(super) fn length(&mut self, memory: Memory) -> Word {
        self.compute(false, |to| Instruction::Length { to, memory })
    }

    pub(super) fn get_slot(&mut self, slot: usize) -> Word {
        self.compute(false, |to| Instruction::GetSlot { to, slot })
    }

    pub(super) fn set_slot(&mut self, slot: usize, value: Word) {
        self.emit(Instruction::SetSlot { slot, value });
    }

    pub(super) fn site(
        &mut self,
        message: Vec<Piece>,
        words: Vec<Word>,
        deferred: Option<&'static Native>,
    ) -> usize {
        self.instructions += words.len();
        self.function.sites.push(Site { span: self.at.into(), words, message, deferred });
        self.function.sites.len() - 1
    }

    pub(super) fn complaint_site(&mut self, (text, values): Complaint) -> usize {
        let mut pieces = Vec::new();
        let mut words = Vec::new();
        for (index, part) in text.split("{}").enumerate() {
            pieces.push(Piece::Text(part.into()));
            if let Some(value) = values.get(index) {
                pieces.push(Piece::Value(value.ty.clone(), Format::Plain));
                words.extend(&value.words);
            }
        }
        self.site(pieces, words, None)
    }

    pub(super) fn fail_if(&mut self, condition: Word, complaint: Complaint) {
        if condition != Word::ZERO {
            let site = self.complaint_site(complaint);
            self.emit(Instruction::FailIf { condition, site });
        }
    }

    pub(super) fn fail_unless(&mut self, condition: Word, complaint: Complaint) {
        let fails = self.not(condition);
        self.fail_if(fails, complaint);
    }

    /// Control goes no further.
    pub(super) fn fail(&mut self, complaint: Complaint) {
        self.fail_if(Word::ONE, complaint);
        self.function.blocks[self.block].is_rare = true;
        self.end_block();
    }

    /// Calls a native now, whatever the schedule.
    pub(super) fn call_native(&mut self, native: &'static Native, arguments: Vec<Word>) -> Word {
        let site = self.site(Vec::new(), arguments, None);
        self.call_at(native, site)
    }

    pub(super) fn call_at(&mut self, native: &'static Native, site: usize) -> Word {
        self.counts.charges += 1;
        self.compute(native.gives == natives::Gives::Float, |to| Instruction::Call { to, native, site })
    }

    pub(super) fn new_block(&mut self) -> BlockId {
        self.instructions += 1;
        self.function.blocks.push(Block::default());
        self.is_reachable.push(false);
        self.function.blocks.len() - 1
    }

    pub(super) fn switch_to(&mut self, block: BlockId) {
        self.block = block;
        self.is_live = true;
    }

    /// What is written next cannot be reached.
    pub(super) fn end_block(&mut self) {
        self.block = self.new_block();
        self.is_live = false;
    }

    pub(super) fn jump(&mut self, to: BlockId) {
        self.function.blocks[self.block].exit = Exit::Jump(to);
        self.is_reachable[to] |= self.is_reachable[self.block];
        self.end_block();
    }

    /// Goes on in `block`, from here and from wherever else jumps there.
    pub(super) fn continue_in(&mut self, block: BlockId) {
        self.jump(block);
        self.switch_to(block);
    }

    pub(super) fn branch(&mut self, condition: Word, to: [BlockId; 2]) {
        if let Some(bits) = condition.constant() {
            return self.jump(to[usize::from(bits == 0)]);
        }
        self.function.blocks[self.block].exit = Exit::Branch(condition, to);
        for target in to {
            self.is_reachable[target] |= self.is_reachable[self.block];
        }
        self.end_block();
    }

    /// Jumps away unless the condition holds.
    pub(super) fn leave_unless(&mut self, condition: Word, to: BlockId) {
        let was_live = self.is_live;
        let next = self.new_block();
        self.branch(condition, [next, to]);
        self.block = next;
        self.is_live = was_live;
    }

    /// `write` must set no local.
    pub(super) fn only_if(
        &mut self,
        condition: Word,
        write: impl FnOnce(&mut Self) -> Checked<()>,
    ) -> Checked<()> {
        let was_live = self.is_live;
        let after = self.new_block();
        self.leave_unless(condition, after);
        write(self)?;
        self.continue_in(after);
        self.is_live = was_live;
        Ok(())
    }

    /// The same, for code that is kept out of the way of the usual case.
    pub(super) fn rarely_if(&mut self, condition: Word, write: impl FnOnce(&mut Self)) -> Checked<()> {
        // What is called there takes no steps.
        let charges = self.counts.charges;
        self.only_if(condition, |this| {
            this.function.blocks[this.block].is_rare = true;
            write(this);
            this.counts.charges = charges;
            Ok(())
        })
    }

    /// A loop. `round` is given the block that ends it. Each round gives back the lists that it made, and counts as a step,
    /// unless the loop `is_short` and has no other within it.
    pub(super) fn repeat(
        &mut self,
        is_short: bool,
        round: impl FnOnce(&mut Self, BlockId) -> Checked<()>,
    ) -> Checked<()> {
        let was_live = self.is_live;
        let lists_used = self.get_slot(slot::LISTS_USED);
        let before = self.counts;
        let head = self.new_block();
        let end = self.new_block();
        self.continue_in(head);
        self.loop_depth += 1;
        round(self, end)?;
        self.loop_depth -= 1;
        if self.counts.lists_made > before.lists_made && self.counts.lists_kept == before.lists_kept {
            self.set_slot(slot::LISTS_USED, lists_used);
        }
        if !is_short || self.counts.charges > before.charges {
            self.charge_step();
        }
        self.counts.charges += 1;
        self.jump(head);
        self.block = end;
        self.is_live = was_live;
        Ok(())
    }

    /// A loop over the integers from `start` up to `stop`.
    pub(super) fn count(
        &mut self,
        start: Word,
        stop: Word,
        is_short: bool,
        round: impl FnOnce(&mut Self, Word) -> Checked<()>,
    ) -> Checked<()> {
        let next = self.copy(start);
        let stop = self.copy(stop);
        self.repeat(is_short, |this, end| {
            let index = this.copy(next);
            let goes_on = this.op(Binary::Lt, index, stop);
            this.leave_unless(goes_on, end);
            this.advance(next, Word::ONE);
            round(this, index)
        })
    }

    pub(super) fn charge_step(&mut self) {
        self.counts.charges += 1;
        let steps = self.get_slot(slot::STEPS);
        let steps = self.op(Binary::Add, steps, Word::ONE);
        self.set_slot(slot::STEPS, steps);
        let ceiling = self.get_slot(slot::CEILING);
        let is_over = self.op(Binary::Lt, ceiling, steps);
        self.fail_if(is_over, (TOO_MUCH_WORK, &[]));
    }

    /// As [`crate::random::mix`].
    fn mix(&mut self, mut bits: Word) -> Word {
        for (shift, multiplier) in ROUNDS {
            let shifted = self.op(Binary::ShiftRightUnsigned, bits, Word::Int(shift.into()));
            bits = self.op(Binary::Xor, bits, shifted);
            bits = self.op(Binary::Mul, bits, Word::Int(multiplier as i64));
        }
        let shifted = self.op(Binary::ShiftRightUnsigned, bits, Word::Int(LAST_SHIFT.into()));
        self.op(Binary::Xor, bits, shifted)
    }

    /// As [`crate::random::Stream::new`].
    pub(super) fn seed_stream(&mut self, name: &str, id: Word) {
        let key = self.get_slot(slot::TICK_KEY);
        let key = self.op(Binary::Xor, key, Word::Int(name_key(name) as i64));
        let offset = self.op(Binary::Mul, id, Word::Int(INCREMENT as i64));
        let start = self.op(Binary::Add, key, offset);
        let state = self.mix(start);
        self.set(Word::Register(self.random), state);
    }

    pub(super) fn random_bits(&mut self) -> Checked<Word> {
        if self.restriction == super::Restriction::Constant {
            return self.refuse("a default or a constant is worked out once, so it cannot be random. Draw the value in `@setup`, as in `spawn(Sheep, energy=uniform(0, 8))`");
        }
        self.uses_random = true;
        let state = self.op(Binary::Add, Word::Register(self.random), Word::Int(INCREMENT as i64));
        self.set(Word::Register(self.random), state);
        Ok(self.mix(state))
    }

    pub(super) fn random_below(&mut self, bound: Word) -> Checked<Word> {
        let bits = self.random_bits()?;
        Ok(self.op(Binary::MulHigh, bits, bound))
    }
}

pub(super) fn constant(bits: u64, is_float: bool) -> Word {
    if is_float { Word::Float(bits) } else { Word::Int(bits as i64) }
}
