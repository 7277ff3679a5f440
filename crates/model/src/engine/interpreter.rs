//! Runs a function instruction by instruction. It is the twin of `translation.rs`.

use super::context::{Context, Status};
use crate::{
    ir::{Exit, Instruction, Memory, Word, slot},
    state::Array,
};

pub(super) fn run(context: &mut Context) -> Status {
    let function = context.function;
    let mut machine = Machine { registers: vec![0; function.is_float.len()], context };
    let mut block = &function.blocks[0];
    loop {
        for instruction in &block.instructions {
            match machine.execute(instruction) {
                Ok(value) => {
                    if let Some(to) = instruction.target() {
                        machine.registers[to as usize] = value;
                    }
                }
                Err(status) => return status,
            }
        }
        block = match block.exit {
            Exit::Return => return Status::Done,
            Exit::Jump(to) => &function.blocks[to],
            Exit::Branch(condition, to) => &function.blocks[to[usize::from(machine.read(condition) == 0)]],
        };
    }
}

struct Machine<'a, 'b> {
    registers: Vec<u64>,
    context: &'a mut Context<'b>,
}

impl Machine<'_, '_> {
    #[inline]
    fn read(&self, word: Word) -> u64 {
        match word {
            Word::Register(register) => self.registers[register as usize],
            Word::Int(value) => value as u64,
            Word::Float(bits) => bits,
        }
    }

    /// Returns what the instruction's target is to hold, if it has one.
    #[inline]
    fn execute(&mut self, instruction: &Instruction) -> Result<u64, Status> {
        match *instruction {
            Instruction::Copy { from, .. } => return Ok(self.read(from)),
            Instruction::Unary { op, operand, .. } => return Ok(op.apply(self.read(operand))),
            Instruction::Binary { op, operands: [left, right], .. } => {
                return Ok(op.apply(self.read(left), self.read(right)));
            }
            Instruction::Checked { op, operands: [left, right], site, .. } => {
                let result = op.apply_checked(self.read(left) as i64, self.read(right) as i64);
                return result.map(|result| result as u64).ok_or_else(|| self.fail(site));
            }
            Instruction::Select { condition, choices, .. } => {
                return Ok(self.read(choices[usize::from(self.read(condition) == 0)]));
            }
            Instruction::FailIf { condition, site } => {
                if self.read(condition) != 0 {
                    return Err(self.fail(site));
                }
            }
            Instruction::Load { memory, index, .. } => {
                let (array, index) = self.item(memory, index)?;
                return Ok(array.get(index));
            }
            Instruction::Store { memory, index, value } => {
                let (array, index) = self.item(memory, index)?;
                // SAFETY: a function that runs on many threads stores only into its own lists, and into its
                // subject's row of arrays that the others do not read.
                #[expect(unsafe_code)]
                unsafe {
                    array.set_shared(index, self.read(value));
                }
            }
            Instruction::Length { memory, .. } => return Ok(self.array(memory)?.len() as u64),
            Instruction::GetUsed { list, .. } => {
                return Ok(self.context.worker.lists[self.list(list)?].used as u64);
            }
            Instruction::SetUsed { list, used } => {
                let list = self.list(list)?;
                self.context.worker.lists[list].used = self.read(used) as usize;
            }
            Instruction::GetSlot { slot, .. } => return Ok(self.context.worker.slots[slot]),
            Instruction::SetSlot { slot, value } => self.context.worker.slots[slot] = self.read(value),
            Instruction::Call { native, site, .. } => {
                self.pass_words(site);
                return (native.function)(self.context).map_err(|fault| {
                    self.context.fault = Some(fault);
                    Status::NativeFailed
                });
            }
        }
        Ok(0)
    }

    fn list(&self, list: Word) -> Result<usize, Status> {
        let list = self.read(list) as usize;
        if list < self.context.worker.lists.len() { Ok(list) } else { Err(Status::OutOfBounds) }
    }

    fn array(&self, memory: Memory) -> Result<&Array, Status> {
        Ok(match memory {
            Memory::Array(array) => &self.context.state().arrays[array],
            Memory::List(list) => &self.context.worker.lists[self.list(list)?].words,
        })
    }

    fn item(&self, memory: Memory, index: Word) -> Result<(&Array, usize), Status> {
        let array = self.array(memory)?;
        let index = self.read(index) as usize;
        if index < array.len() { Ok((array, index)) } else { Err(Status::OutOfBounds) }
    }

    fn pass_words(&mut self, site: usize) {
        self.context.worker.slots[slot::SITE] = site as u64;
        for (index, &word) in self.context.function.sites[site].words.iter().enumerate() {
            self.context.worker.slots[slot::ARGUMENTS + index] = self.read(word);
        }
    }

    fn fail(&mut self, site: usize) -> Status {
        self.pass_words(site);
        Status::CheckFailed
    }
}
