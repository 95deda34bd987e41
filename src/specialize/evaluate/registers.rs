//! The specializer's own register file, which grows as it is written.

use crate::code::Reg;
use crate::gc::Word;
use std::ops::Index;

#[derive(Default)]
pub struct Registers(Vec<Word>);

impl Registers {
    #[inline(always)]
    pub fn set(&mut self, reg: Reg, word: Word) {
        match self.0.get_mut(reg.index()) {
            Some(register) => *register = word,
            None => self.grow_to(reg, word),
        }
    }

    #[inline(always)]
    pub fn set_all(&mut self, regs: &[Reg], words: &[Word]) {
        regs.iter().zip(words).for_each(|(&reg, &word)| self.set(reg, word));
    }

    #[cold]
    fn grow_to(&mut self, reg: Reg, word: Word) {
        self.0.resize(reg.index(), Word::ZERO);
        self.0.push(word);
    }
}

impl Index<Reg> for Registers {
    type Output = Word;

    #[inline(always)]
    fn index(&self, reg: Reg) -> &Word {
        &self.0[reg.index()]
    }
}
