//! Feeds keys to an interactive behavior. It reads them lazily from the program's input, a line for each step.

use crate::session::{Data, Error, Session, Value};
use std::cell::RefCell;
use std::collections::VecDeque;
use std::io::{self, Read};
use std::rc::Rc;

#[derive(Clone, Default)]
struct Pipe(Rc<RefCell<VecDeque<u8>>>);

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.borrow_mut().read(buffer)
    }
}

pub struct Keys {
    /// The line of the step to come.
    pressed: String,
    pipe: Pipe,
    /// The lazy list of each step's keys, from the present frame on.
    steps: Value,
    advance: Value,
}

impl Keys {
    /// The behavior that a definition stands for, with its keys if it takes any.
    pub fn connect(session: &mut Session, definition: Value) -> Result<(Value, Option<Keys>), Error> {
        let form = session.force(&definition)?;
        if !matches!(form, Data::Constructor(name, fields) if name == "Interactive" && fields.len() == 1) {
            return Ok((definition, None));
        }
        let pipe = Pipe::default();
        session.set_input(pipe.clone());
        let [steps, connect, advance] =
            ["steps", "connect", "advance"].map(|name| session.library_value("Lsm.Keys", name));
        let start = session.integer(0);
        let steps = session.apply(&steps, &[start])?;
        let behavior = session.apply(&connect, &[definition, steps.clone()])?;
        Ok((behavior, Some(Keys { pressed: String::new(), pipe, steps, advance })))
    }

    pub fn press(&mut self, key: &str) {
        self.pressed.extend(key.split_whitespace().flat_map(|word| [word, " "]));
    }

    pub fn end_step(&mut self, session: &mut Session) -> Result<(), Error> {
        self.pipe.0.borrow_mut().extend(std::mem::take(&mut self.pressed).bytes().chain([b'\n']));
        self.steps = session.apply(&self.advance, std::slice::from_ref(&self.steps))?;
        Ok(())
    }
}
