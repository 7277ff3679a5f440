//! Translates a function into Cranelift's instructions. It is the twin of `interpreter.rs`.

use std::mem::offset_of;

use cranelift_codegen::{
    ir::{
        self, AbiParam, InstBuilder, MemFlagsData, Signature, Value,
        condcodes::{FloatCC, IntCC},
        immediates::Ieee64,
        types::{F64, I64},
    },
    isa::TargetIsa,
};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Variable};

use super::{
    context::{List, Status},
    native_code::call_native,
};
use crate::{
    ir::{Binary, Exit, Function, Instruction, Memory, Register, Unary, Word, slot},
    schema::Schema,
    state::Array,
};

const TRUSTED: MemFlagsData = MemFlagsData::trusted();

pub(super) fn translate(
    function: &Function,
    schema: &Schema,
    isa: &dyn TargetIsa,
    target: &mut ir::Function,
    builder_context: &mut FunctionBuilderContext,
) {
    let signature = |parameters: usize| Signature {
        params: vec![AbiParam::new(I64); parameters],
        returns: vec![AbiParam::new(I64)],
        call_conv: isa.default_call_conv(),
    };
    target.signature = signature(3);
    let mut builder = FunctionBuilder::new(target, builder_context);
    let entry = builder.create_block();
    builder.append_block_params_for_function_params(entry);
    builder.switch_to_block(entry);
    let [context, slots, arrays] = [0, 1, 2].map(|index| builder.block_params(entry)[index]);

    let order = function.reverse_postorder();
    let writes = function.write_counts(&order);
    let mut homes = Vec::new();
    for (&writes, &is_float) in writes.iter().zip(&function.is_float) {
        let ty = if is_float { F64 } else { I64 };
        homes.push(if writes > 1 { Home::Variable(builder.declare_var(ty)) } else { Home::Unset });
    }
    let blocks: Vec<_> = function.blocks.iter().map(|_| builder.create_block()).collect();
    builder.ins().jump(blocks[0], &[]);

    let mut translator = Translator {
        native_signature: builder.import_signature(signature(2)),
        out_of_bounds: builder.create_block(),
        native_failed: builder.create_block(),
        builder,
        function,
        schema,
        homes,
        context,
        slots,
        arrays,
        is_rare: false,
    };
    for block in order {
        translator.builder.switch_to_block(blocks[block]);
        translator.is_rare = function.blocks[block].is_rare;
        translator.mark_if_rare(blocks[block]);
        for instruction in &function.blocks[block].instructions {
            translator.instruction(instruction);
        }
        match function.blocks[block].exit {
            Exit::Return => translator.finish_with(Status::Done),
            Exit::Jump(to) => _ = translator.builder.ins().jump(blocks[to], &[]),
            Exit::Branch(condition, [then, otherwise]) => {
                let condition = translator.read(condition);
                translator.builder.ins().brif(condition, blocks[then], &[], blocks[otherwise], &[]);
            }
        }
    }
    for (block, status) in
        [(translator.out_of_bounds, Status::OutOfBounds), (translator.native_failed, Status::NativeFailed)]
    {
        translator.builder.switch_to_block(block);
        translator.builder.set_cold_block(block);
        translator.finish_with(status);
    }
    translator.builder.seal_all_blocks();
    translator.builder.finalize(isa.frontend_config());
}

/// A register that is set once needs no variable, which makes compiling much quicker.
#[derive(Clone, Copy)]
enum Home {
    Unset,
    Value(Value),
    Variable(Variable),
}

struct Translator<'a> {
    builder: FunctionBuilder<'a>,
    function: &'a Function,
    schema: &'a Schema,
    homes: Vec<Home>,
    context: Value,
    slots: Value,
    arrays: Value,
    native_signature: ir::SigRef,
    out_of_bounds: ir::Block,
    native_failed: ir::Block,
    /// Of the block that is being translated.
    is_rare: bool,
}

impl Translator<'_> {
    fn instruction(&mut self, instruction: &Instruction) {
        let (to, value) = match *instruction {
            Instruction::Copy { to, from } => (to, self.read(from)),
            Instruction::Unary { to, op, operand } => (to, self.unary(op, operand)),
            Instruction::Binary { to, op, operands } => (to, self.binary(op, operands)),
            Instruction::Checked { to, op, operands, site } => {
                let [left, right] = operands.map(|word| self.read(word));
                let (result, has_overflowed) = match op {
                    Binary::Add => self.builder.ins().sadd_overflow(left, right),
                    Binary::Sub => self.builder.ins().ssub_overflow(left, right),
                    _ => self.builder.ins().smul_overflow(left, right),
                };
                self.fail_if(has_overflowed, site);
                (to, result)
            }
            Instruction::Select { to, condition, choices } => {
                let condition = self.read(condition);
                // As integers, since a select of floats would be compiled to a branch.
                let [then, otherwise] = choices.map(|word| {
                    let value = self.read(word);
                    self.cast(value, I64)
                });
                (to, self.builder.ins().select(condition, then, otherwise))
            }
            Instruction::FailIf { condition, site } => {
                let condition = self.read(condition);
                return self.fail_if(condition, site);
            }
            Instruction::Load { to, memory, index } => {
                let ty = self.type_of(to);
                let value = match self.item_address(memory, index) {
                    (address, 1) => self.builder.ins().uload8(I64, TRUSTED, address, 0),
                    (address, 4) => self.builder.ins().uload32(TRUSTED, address, 0),
                    (address, _) => self.builder.ins().load(ty, TRUSTED, address, 0),
                };
                (to, value)
            }
            Instruction::Store { memory, index, value } => {
                let value = self.read(value);
                match self.item_address(memory, index) {
                    (address, 1) => self.builder.ins().istore8(TRUSTED, value, address, 0),
                    (address, 4) => self.builder.ins().istore32(TRUSTED, value, address, 0),
                    (address, _) => self.builder.ins().store(TRUSTED, value, address, 0),
                };
                return;
            }
            Instruction::Length { to, memory } => {
                let (base, offset, _) = self.array_address(memory);
                (to, self.builder.ins().load(I64, TRUSTED, base, offset + offset_of!(Array, len) as i32))
            }
            Instruction::GetUsed { to, list } => {
                let list = self.list_address(list);
                (to, self.builder.ins().load(I64, TRUSTED, list, offset_of!(List, used) as i32))
            }
            Instruction::SetUsed { list, used } => {
                let list = self.list_address(list);
                let used = self.read(used);
                self.builder.ins().store(TRUSTED, used, list, offset_of!(List, used) as i32);
                return;
            }
            Instruction::GetSlot { to, slot } => (to, self.get_slot(slot)),
            Instruction::SetSlot { slot, value } => return self.set_slot(slot, value),
            Instruction::Call { to, native, site } => {
                self.pass_words(site);
                let callee =
                    self.builder.ins().iconst(I64, (call_native as *const ()).expose_provenance() as i64);
                let native =
                    self.builder.ins().iconst(I64, std::ptr::from_ref(native).expose_provenance() as i64);
                let call =
                    self.builder.ins().call_indirect(self.native_signature, callee, &[self.context, native]);
                let result = self.builder.inst_results(call)[0];
                let has_failed = self.get_slot(slot::HAS_FAILED);
                self.leave_if(has_failed, self.native_failed);
                (to, result)
            }
        };
        self.write(to, value);
    }

    fn unary(&mut self, op: Unary, operand: Word) -> Value {
        let value = self.read(operand);
        let ins = self.builder.ins();
        match op {
            Unary::Negate => ins.fneg(value),
            Unary::Abs => ins.fabs(value),
            Unary::Sqrt => ins.sqrt(value),
            Unary::Floor => ins.floor(value),
            Unary::Ceil => ins.ceil(value),
            Unary::Nearest => ins.nearest(value),
            Unary::ToFloat => ins.fcvt_from_sint(F64, value),
            Unary::ToInt => ins.fcvt_to_sint_sat(I64, value),
        }
    }

    fn binary(&mut self, op: Binary, operands: [Word; 2]) -> Value {
        let [left, right] = operands.map(|word| self.read(word));
        let ins = self.builder.ins();
        let truth = match op {
            Binary::Add => return ins.iadd(left, right),
            Binary::Sub => return ins.isub(left, right),
            Binary::Mul => return ins.imul(left, right),
            Binary::MulHigh => return ins.umulhi(left, right),
            Binary::Div => return ins.sdiv(left, right),
            Binary::And => return ins.band(left, right),
            Binary::Or => return ins.bor(left, right),
            Binary::Xor => return ins.bxor(left, right),
            Binary::ShiftLeft => return ins.ishl(left, right),
            Binary::ShiftRight => return ins.sshr(left, right),
            Binary::ShiftRightUnsigned => return ins.ushr(left, right),
            Binary::FloatAdd => return ins.fadd(left, right),
            Binary::FloatSub => return ins.fsub(left, right),
            Binary::FloatMul => return ins.fmul(left, right),
            Binary::FloatDiv => return ins.fdiv(left, right),
            Binary::Eq => ins.icmp(IntCC::Equal, left, right),
            Binary::Ne => ins.icmp(IntCC::NotEqual, left, right),
            Binary::Lt => ins.icmp(IntCC::SignedLessThan, left, right),
            Binary::Le => ins.icmp(IntCC::SignedLessThanOrEqual, left, right),
            Binary::LtUnsigned => ins.icmp(IntCC::UnsignedLessThan, left, right),
            Binary::FloatEq => ins.fcmp(FloatCC::Equal, left, right),
            Binary::FloatNe => ins.fcmp(FloatCC::NotEqual, left, right),
            Binary::FloatLt => ins.fcmp(FloatCC::LessThan, left, right),
            Binary::FloatLe => ins.fcmp(FloatCC::LessThanOrEqual, left, right),
        };
        self.builder.ins().uextend(I64, truth)
    }

    fn type_of(&self, register: Register) -> ir::Type {
        if self.function.is_float[register as usize] { F64 } else { I64 }
    }

    fn read(&mut self, word: Word) -> Value {
        match word {
            Word::Int(value) => self.builder.ins().iconst(I64, value),
            Word::Float(bits) => self.builder.ins().f64const(Ieee64::with_bits(bits)),
            Word::Register(register) => match self.homes[register as usize] {
                Home::Value(value) => value,
                Home::Variable(variable) => self.builder.use_var(variable),
                // It is set only where no run can get to.
                Home::Unset if self.type_of(register) == F64 => self.read(Word::Float(0)),
                Home::Unset => self.read(Word::ZERO),
            },
        }
    }

    /// With the same bits.
    fn cast(&mut self, value: Value, ty: ir::Type) -> Value {
        if self.builder.func.dfg.value_type(value) == ty {
            return value;
        }
        self.builder.ins().bitcast(ty, MemFlagsData::new(), value)
    }

    fn write(&mut self, register: Register, value: Value) {
        let value = self.cast(value, self.type_of(register));
        match self.homes[register as usize] {
            Home::Variable(variable) => self.builder.def_var(variable, value),
            _ => self.homes[register as usize] = Home::Value(value),
        }
    }

    fn get_slot(&mut self, slot: usize) -> Value {
        self.builder.ins().load(I64, TRUSTED, self.slots, 8 * slot as i32)
    }

    fn set_slot(&mut self, slot: usize, value: Word) {
        assert!(slot < slot::COUNT);
        let value = self.read(value);
        self.builder.ins().store(TRUSTED, value, self.slots, 8 * slot as i32);
    }

    fn pass_words(&mut self, site: usize) {
        self.set_slot(slot::SITE, site.into());
        for (index, &word) in self.function.sites[site].words.iter().enumerate() {
            self.set_slot(slot::ARGUMENTS + index, word);
        }
    }

    fn list_address(&mut self, list: Word) -> Value {
        let list = self.read(list);
        let pooled = self.get_slot(slot::LISTS_POOLED);
        self.check_index(list, pooled);
        let pool = self.get_slot(slot::LISTS_ADDRESS);
        let offset = self.builder.ins().imul_imm_u(list, size_of::<List>() as i64);
        self.builder.ins().iadd(pool, offset)
    }

    /// Where an [`Array`] is, as an address and an offset, and the bytes of its items.
    fn array_address(&mut self, memory: Memory) -> (Value, i32, usize) {
        match memory {
            Memory::Array(array) => {
                (self.arrays, (array * size_of::<Array>()) as i32, self.schema.widths[array])
            }
            Memory::List(list) => (self.list_address(list), offset_of!(List, words) as i32, 8),
        }
    }

    /// The address of an item, and its bytes.
    fn item_address(&mut self, memory: Memory, index: Word) -> (Value, usize) {
        let (base, offset, width) = self.array_address(memory);
        let index = self.read(index);
        let len = self.builder.ins().load(I64, TRUSTED, base, offset + offset_of!(Array, len) as i32);
        self.check_index(index, len);
        let data = self.builder.ins().load(I64, TRUSTED, base, offset + offset_of!(Array, data) as i32);
        let bytes = self.builder.ins().imul_imm_u(index, width as i64);
        (self.builder.ins().iadd(data, bytes), width)
    }

    fn check_index(&mut self, index: Value, len: Value) {
        let is_outside = self.builder.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, index, len);
        self.leave_if(is_outside, self.out_of_bounds);
    }

    fn leave_if(&mut self, condition: Value, to: ir::Block) {
        let next = self.builder.create_block();
        self.builder.ins().brif(condition, to, &[], next, &[]);
        self.builder.seal_block(next);
        self.builder.switch_to_block(next);
        self.mark_if_rare(next);
    }

    fn fail_if(&mut self, condition: Value, site: usize) {
        let failed = self.builder.create_block();
        let next = self.builder.create_block();
        self.builder.ins().brif(condition, failed, &[], next, &[]);
        self.builder.seal_block(failed);
        self.builder.seal_block(next);
        self.builder.switch_to_block(failed);
        self.builder.set_cold_block(failed);
        self.pass_words(site);
        self.finish_with(Status::CheckFailed);
        self.builder.switch_to_block(next);
        self.mark_if_rare(next);
    }

    fn mark_if_rare(&mut self, block: ir::Block) {
        if self.is_rare {
            self.builder.set_cold_block(block);
        }
    }

    fn finish_with(&mut self, status: Status) {
        let status = self.builder.ins().iconst(I64, status as i64);
        self.builder.ins().return_(&[status]);
    }
}
