//! The meaning of what `actions.lz` defines: an action is a tree, and performing it walks that.

use super::{Evaluator, State, Stop, Thunk, Value};
use num_bigint::BigInt;
use num_traits::ToPrimitive;
use std::cell::RefCell;
use std::rc::Rc;

type Cells<'a> = Rc<RefCell<Vec<Thunk<'a>>>>;

impl<'a> Evaluator<'a> {
    /// Evaluates an action. A bind looks at its left side, and goes on at once if that only returns or raises.
    pub(super) fn action(&'a self, name: &'a str, operands: Vec<Thunk<'a>>) -> Result<Value<'a>, Stop> {
        match (name, &operands[..]) {
            ("perform", &[action]) => return self.force(self.perform(self.force(action)?)?),
            ("raisePurely", &[code]) => return Err(Stop::Thrown(self.integer(code)?)),
            ("raise", &[code]) => _ = self.integer(code)?,
            ("andThen", &[first, next]) => match self.force(first)? {
                Value::Action("done", result) => return self.apply(self.force(next)?, result[0]),
                raised @ Value::Action("raise", _) => return Ok(raised),
                _ => {}
            },
            ("count", &[laps, lap]) => return self.count_from(1, laps, lap),
            _ => {}
        }
        Ok(Value::Action(name, operands))
    }

    fn count_from(&'a self, first: u64, laps: Thunk<'a>, lap: Thunk<'a>) -> Result<Value<'a>, Stop> {
        for next in first.. {
            if BigInt::from(next) > self.integer(laps)? {
                break;
            }
            match self.apply(self.force(lap)?, self.ready(Value::Integer(next.into())))? {
                Value::Action("done", _) => {}
                raised @ Value::Action("raise", _) => return Ok(raised),
                action => {
                    let [action, next] = [action, Value::Integer((next + 1).into())].map(|it| self.ready(it));
                    return Ok(Value::Action("laps", vec![action, next, laps, lap]));
                }
            }
        }
        Ok(Value::Action("done", vec![self.ready(Value::Integer(0.into()))]))
    }

    fn perform(&'a self, action: Value<'a>) -> Result<Thunk<'a>, Stop> {
        self.step()?;
        let Value::Action(name, operands) = action else { return Err(Stop::NoVerdict) };
        let (run, unit) = (|action| self.perform(self.force(action)?), self.ready(Value::Data("()", Vec::new())));
        let make = |cells| self.ready(Value::Cells(Rc::new(RefCell::new(cells))));
        match (name, &operands[..]) {
            ("done", &[result]) => Ok(result),
            ("raise", &[code]) => Err(Stop::Thrown(self.integer(code)?)),
            ("force", &[value]) => self.force(value).map(|_| value),
            ("andThen", &[first, next]) => {
                let result = run(first)?;
                self.perform(self.apply(self.force(next)?, result)?)
            }
            ("laps", &[first, next, laps, lap]) => {
                run(first)?;
                self.perform(self.count_from(self.integer(next)?.to_u64().ok_or(Stop::NoVerdict)?, laps, lap)?)
            }
            ("newCell", &[value]) => Ok(make(vec![value])),
            ("readCell", &[cell]) => Ok(self.cells(cell)?.borrow()[0]),
            ("writeCell", &[cell, value]) => self.cells(cell).map(|cells| cells.borrow_mut()[0] = value).map(|()| unit),
            ("newBoxes", &[length, value]) => {
                Ok(make(vec![value; self.integer(length)?.to_u8().ok_or(Stop::NoVerdict)?.into()]))
            }
            ("readBox", &[array, index]) => self.place(array, index).map(|(cells, at)| cells.borrow()[at]),
            ("writeBox", &[array, index, value]) => {
                self.place(array, index).map(|(cells, at)| cells.borrow_mut()[at] = value).map(|()| unit)
            }
            ("readFrozen", &[array, index]) => {
                let frozen = make(self.cells(array)?.borrow().clone());
                Ok(self.thunk(State::Element(frozen, index)))
            }
            ("rescue", &[action, handler]) => match run(action) {
                Err(Stop::Thrown(code)) => {
                    let chosen =
                        self.force(handler).and_then(|it| self.apply(it, self.ready(Value::Integer(code.clone()))));
                    self.handle(chosen, Stop::Thrown(code))
                }
                other => other,
            },
            ("recover", &[action, other]) => match run(action) {
                Err(stop @ (Stop::Thrown(_) | Stop::Failure(_))) => self.handle(self.force(other), stop),
                other => other,
            },
            ("ensure", &[action, clean_up]) => match run(action) {
                Err(Stop::NoVerdict) => Err(Stop::NoVerdict),
                result => run(clean_up).and(result),
            },
            _ => Err(Stop::NoVerdict),
        }
    }

    /// A failed match in the choice of a handler's action passes the exception on.
    fn handle(&'a self, chosen: Result<Value<'a>, Stop>, caught: Stop) -> Result<Thunk<'a>, Stop> {
        match chosen {
            Err(Stop::Failure(words)) if words == "pattern" => Err(caught),
            chosen => self.perform(chosen?),
        }
    }

    pub(super) fn place(&'a self, array: Thunk<'a>, index: Thunk<'a>) -> Result<(Cells<'a>, usize), Stop> {
        let cells = self.cells(array)?;
        let position = self.integer(index)?.to_usize().filter(|&at| at < cells.borrow().len());
        Ok((cells, position.ok_or_else(|| Stop::Failure("outside the bounds".into()))?))
    }

    fn cells(&'a self, thunk: Thunk<'a>) -> Result<Cells<'a>, Stop> {
        if let Value::Cells(cells) = self.force(thunk)? { Ok(cells) } else { Err(Stop::NoVerdict) }
    }

    fn integer(&'a self, thunk: Thunk<'a>) -> Result<BigInt, Stop> {
        if let Value::Integer(value) = self.force(thunk)? { Ok(value) } else { Err(Stop::NoVerdict) }
    }

    fn ready(&'a self, value: Value<'a>) -> Thunk<'a> {
        self.thunk(State::Done(value))
    }
}
