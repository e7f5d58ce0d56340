//! Reads a pickle as data. Calls are recorded, never made.

use std::collections::HashMap;

/// Far more than any checkpoint has; it bounds memory whatever the file says.
const MOST_VALUES: usize = 2_000_000;

/// Values refer to each other by index, so sharing costs nothing and cycles cannot recurse.
#[derive(Debug, PartialEq)]
pub enum Value<'a> {
    Integer(i64),
    Text(&'a str),
    Global {
        module: &'a str,
        name: &'a str,
    },
    /// A tuple or a list.
    Items(Vec<usize>),
    /// Keys and values in turn.
    Dict(Vec<usize>),
    Call {
        function: usize,
        arguments: usize,
    },
    Persistent(usize),
    /// Something that tensors do not depend on.
    Other,
}

pub struct Pickle<'a> {
    pub values: Vec<Value<'a>>,
    pub root: usize,
}

struct Machine<'a> {
    rest: &'a [u8],
    values: Vec<Value<'a>>,
    stack: Vec<usize>,
    marks: Vec<usize>,
    memo: HashMap<usize, usize>,
}

/// `None` if the bytes are not a pickle of the kind that `torch.save` writes.
pub fn parse(bytes: &[u8]) -> Option<Pickle<'_>> {
    let mut machine = Machine { rest: bytes, values: vec![], stack: vec![], marks: vec![], memo: HashMap::new() };
    for _ in 0..MOST_VALUES {
        match machine.take(1)?[0] {
            b'.' => return Some(Pickle { root: machine.stack.pop()?, values: machine.values }),
            opcode => machine.step(opcode)?,
        }
    }
    None
}

impl<'a> Machine<'a> {
    fn step(&mut self, opcode: u8) -> Option<()> {
        let value = match opcode {
            0x80 => return self.take(1).map(drop), // PROTO
            0x95 => return self.take(8).map(drop), // FRAME
            b'(' => {
                self.marks.push(self.stack.len());
                return Some(());
            }
            b'q' | b'r' | 0x94 => {
                let key =
                    if opcode == 0x94 { self.memo.len() } else { self.number(if opcode == b'q' { 1 } else { 4 })? };
                self.memo.insert(key, *self.stack.last()?);
                return Some(());
            }
            b'h' | b'j' => {
                let key = self.number(if opcode == b'h' { 1 } else { 4 })?;
                self.stack.push(*self.memo.get(&key)?);
                return Some(());
            }
            // BUILD sets attributes, such as a state dict's `_metadata`.
            b'b' => return self.stack.pop().map(drop),
            b'a' => return self.pop(1).and_then(|items| self.extend(items)),
            b's' => return self.pop(2).and_then(|items| self.extend(items)),
            b'e' | b'u' => return self.pop_to_mark().and_then(|items| self.extend(items)),

            b'K' => Value::Integer(self.number(1)? as i64),
            b'M' => Value::Integer(self.number(2)? as i64),
            b'J' => Value::Integer((self.number(4)? as i32).into()),
            0x8A => match self.number(1)? {
                length @ ..=8 => Value::Integer(self.number(length)? as i64),
                length => self.skip(length)?,
            },
            b'X' | 0x8C => {
                let length = self.number(if opcode == b'X' { 4 } else { 1 })?;
                Value::Text(str::from_utf8(self.take(length)?).ok()?)
            }
            b'B' | b'C' => self.number(if opcode == b'B' { 4 } else { 1 }).and_then(|length| self.skip(length))?,
            b'G' => self.skip(8)?,
            b'N' | 0x88 | 0x89 => Value::Other,
            b')' | b']' => Value::Items(Vec::new()),
            0x85..=0x87 => Value::Items(self.pop(usize::from(opcode - 0x84))?),
            b't' => Value::Items(self.pop_to_mark()?),
            b'}' => Value::Dict(Vec::new()),
            b'c' => Value::Global { module: self.line()?, name: self.line()? },
            0x93 => match self.pop(2)?.iter().map(|&index| &self.values[index]).collect::<Vec<_>>()[..] {
                [&Value::Text(module), &Value::Text(name)] => Value::Global { module, name },
                _ => return None,
            },
            b'Q' => Value::Persistent(self.stack.pop()?),
            b'R' | 0x81 => {
                let (arguments, function) = (self.stack.pop()?, self.stack.pop()?);
                match self.values[function] {
                    Value::Global { module: "collections", name: "OrderedDict" } => Value::Dict(Vec::new()),
                    _ => Value::Call { function, arguments },
                }
            }
            _ => return None,
        };
        self.stack.push(self.values.len());
        self.values.push(value);
        Some(())
    }

    fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        self.rest.split_off(..count)
    }

    fn skip(&mut self, count: usize) -> Option<Value<'a>> {
        self.take(count).map(|_| Value::Other)
    }

    fn number(&mut self, bytes: usize) -> Option<usize> {
        Some(self.take(bytes)?.iter().rev().fold(0, |number, &byte| number << 8 | usize::from(byte)))
    }

    fn line(&mut self) -> Option<&'a str> {
        let length = self.rest.iter().position(|&byte| byte == b'\n')?;
        str::from_utf8(&self.take(length + 1)?[..length]).ok()
    }

    fn pop(&mut self, count: usize) -> Option<Vec<usize>> {
        Some(self.stack.split_off(self.stack.len().checked_sub(count)?))
    }

    fn pop_to_mark(&mut self) -> Option<Vec<usize>> {
        let count = self.stack.len().checked_sub(self.marks.pop()?)?;
        self.pop(count)
    }

    fn extend(&mut self, more: Vec<usize>) -> Option<()> {
        if let Value::Items(items) | Value::Dict(items) = &mut self.values[*self.stack.last()?] {
            items.extend(more);
        }
        Some(())
    }
}
