//! The stack machine that turns opcodes into [`Value`]s.

use bytes::Bytes;

use super::opcode::*;
use super::value::{Object, Pickle, Span, Value};

/// Why a pickle could not be loaded.
#[derive(Debug, PartialEq, thiserror::Error)]
pub(crate) enum PickleError {
    #[error("the pickle is cut short")]
    CutShort,
    #[error("the pickle is damaged near byte {position}: {cause}")]
    Malformed { position: usize, cause: &'static str },
    #[error("the pickle uses {0}")]
    Unsupported(&'static str),
    #[error("the pickle needs more memory than its limit")]
    TooLarge,
}

type Result<T> = std::result::Result<T, PickleError>;

const NO_ITEMS: Span = Span { start: 0, end: 0 };

impl Pickle {
    /// Loads the pickle at the start of `data`, into at most about `memory_limit` bytes.
    pub fn load(data: &Bytes, memory_limit: usize) -> Result<Pickle> {
        let mut machine = Machine {
            // Spans are 32 bits wide.
            input: &data[..data.len().min(u32::MAX as usize)],
            position: 0,
            stack: Vec::new(),
            marks: Vec::new(),
            memo: Vec::new(),
            memo_len: 0,
            memory_left: memory_limit.min(u32::MAX as usize),
            pickle: Pickle {
                root: Value::None,
                data: data.clone(),
                objects: Vec::new(),
                persistent_ids: Vec::new(),
                tuple_items: Vec::new(),
                globals: Vec::new(),
            },
        };
        loop {
            match machine.array()? {
                [STOP] => break,
                [opcode] => machine.step(opcode)?,
            }
        }
        machine.pickle.root = machine.pop()?;
        machine.pickle.data.truncate(machine.position);
        machine.pickle.objects.shrink_to_fit();
        machine.pickle.tuple_items.shrink_to_fit();
        Ok(machine.pickle)
    }
}

struct Machine<'a> {
    input: &'a [u8],
    position: usize,
    stack: Vec<Value>,
    /// The stack's height at each open `MARK`.
    marks: Vec<usize>,
    memo: Vec<Option<Value>>,
    /// How many slots of `memo` are filled.
    memo_len: usize,
    memory_left: usize,
    pickle: Pickle,
}

impl Machine<'_> {
    #[inline(always)]
    fn step(&mut self, opcode: u8) -> Result<()> {
        // An opcode adds one value at most, which ends in the stack, the memo or a container.
        self.charge(size_of::<Value>())?;
        let value = match opcode {
            NONE => Value::None,
            NEWTRUE => Value::Bool(true),
            NEWFALSE => Value::Bool(false),
            BININT1 => Value::Int(self.unsigned::<1>()? as i64),
            BININT2 => Value::Int(self.unsigned::<2>()? as i64),
            BININT => Value::Int(i32::from_le_bytes(self.array()?).into()),
            LONG1 => self.counted::<1>().map(|digits| self.integer(digits))?,
            LONG4 => self.counted::<4>().map(|digits| self.integer(digits))?,
            INT | LONG => self.decimal()?,
            BINFLOAT => Value::Float(u64::from_be_bytes(self.array()?)),
            SHORT_BINUNICODE | SHORT_BINSTRING => Value::Text(self.counted::<1>()?),
            BINUNICODE | BINSTRING => Value::Text(self.counted::<4>()?),
            BINUNICODE8 => Value::Text(self.counted::<8>()?),
            SHORT_BINBYTES => Value::Bytes(self.counted::<1>()?),
            BINBYTES => Value::Bytes(self.counted::<4>()?),
            BINBYTES8 | BYTEARRAY8 => Value::Bytes(self.counted::<8>()?),

            EMPTY_TUPLE => Value::Tuple(NO_ITEMS),
            TUPLE1 | TUPLE2 | TUPLE3 => {
                let start = self.last(usize::from(opcode - TUPLE1) + 1)?;
                Value::Tuple(self.tuple_from(start))
            }
            TUPLE | FROZENSET => self.marked().map(|start| Value::Tuple(self.tuple_from(start)))?,
            EMPTY_LIST | EMPTY_DICT | EMPTY_SET => self.object(Value::None, NO_ITEMS)?,

            GLOBAL => self.global_from_lines()?,
            STACK_GLOBAL => match (self.pop()?, self.pop()?) {
                (Value::Text(name), Value::Text(module)) => self.global(module, name)?,
                _ => return Err(self.malformed("a class's name is not text")),
            },
            // A class registered by number is one more class that we do not know.
            EXT1 => Value::Int(self.unsigned::<1>()? as i64),
            EXT2 => Value::Int(self.unsigned::<2>()? as i64),
            EXT4 => Value::Int(self.unsigned::<4>()? as i64),
            REDUCE | NEWOBJ => self.call()?,
            NEWOBJ_EX => {
                let keywords = self.pop()?;
                let call = self.call()?;
                self.stack.push(call);
                self.top_object()?.entries = self.copy_entries(keywords)?;
                return Ok(());
            }
            // Python 2's old-style classes.
            OBJ => {
                let start = self.marked()?;
                let arguments = self.tuple_from((start + 1).min(self.stack.len()));
                let class = self.pop()?;
                self.object(class, arguments)?
            }
            INST => {
                let class = self.global_from_lines()?;
                let arguments = self.marked().map(|start| self.tuple_from(start))?;
                self.object(class, arguments)?
            }
            BINPERSID => self.persistent()?,

            BINGET => self.unsigned::<1>().and_then(|slot| self.recall(slot))?,
            LONG_BINGET => self.unsigned::<4>().and_then(|slot| self.recall(slot))?,
            DUP => self.top()?,
            _ => return self.step_in_place(opcode),
        };
        self.stack.push(value);
        Ok(())
    }

    /// The opcodes that push nothing.
    #[inline(always)]
    fn step_in_place(&mut self, opcode: u8) -> Result<()> {
        match opcode {
            PROTO if self.unsigned::<1>()? > 5 => {
                return Err(PickleError::Unsupported("a protocol newer than 5"));
            }
            PROTO | READONLY_BUFFER => {}
            FRAME => drop(self.array::<8>()?),
            MARK => self.marks.push(self.stack.len()),
            POP if self.marks.last() == Some(&self.stack.len()) => drop(self.marks.pop()),
            POP => drop(self.pop()?),
            POP_MARK => self.marked().map(|start| self.stack.truncate(start))?,
            BINPUT => self.unsigned::<1>().and_then(|slot| self.remember(slot))?,
            LONG_BINPUT => self.unsigned::<4>().and_then(|slot| self.remember(slot))?,
            MEMOIZE => self.remember(self.memo_len as u64)?,
            APPEND => self.last(1).and_then(|start| self.append_from(start))?,
            APPENDS | ADDITEMS => self.marked().and_then(|start| self.append_from(start))?,
            SETITEM => self.last(2).and_then(|start| self.set_items_from(start))?,
            SETITEMS => self.marked().and_then(|start| self.set_items_from(start))?,
            BUILD => {
                let state = self.pop()?;
                self.top_object()?.state = state;
            }
            NEXT_BUFFER => {
                return Err(PickleError::Unsupported("buffers that are kept outside it"));
            }
            STRING | UNICODE | FLOAT | LIST | DICT | GET | PUT | PERSID => {
                return Err(PickleError::Unsupported("protocol 0, the text form"));
            }
            _ => return Err(self.malformed("an unknown opcode")),
        }
        Ok(())
    }

    #[cold]
    fn malformed(&self, cause: &'static str) -> PickleError {
        PickleError::Malformed { position: self.position, cause }
    }

    fn charge(&mut self, bytes: usize) -> Result<()> {
        self.memory_left = self.memory_left.checked_sub(bytes).ok_or(PickleError::TooLarge)?;
        Ok(())
    }

    fn take(&mut self, len: u64) -> Result<Span> {
        if len > (self.input.len() - self.position) as u64 {
            let clipped = self.input.len() < self.pickle.data.len();
            return Err(if clipped { PickleError::TooLarge } else { PickleError::CutShort });
        }
        let start = self.position as u32;
        self.position += len as usize;
        Ok(Span { start, end: self.position as u32 })
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let bytes = *self.input[self.position..].first_chunk().ok_or(PickleError::CutShort)?;
        self.position += N;
        Ok(bytes)
    }

    fn unsigned<const N: usize>(&mut self) -> Result<u64> {
        let mut word = [0; 8];
        word[..N].copy_from_slice(&self.array::<N>()?);
        Ok(u64::from_le_bytes(word))
    }

    /// Bytes that follow their `N`-byte length.
    fn counted<const N: usize>(&mut self) -> Result<Span> {
        self.unsigned::<N>().and_then(|len| self.take(len))
    }

    fn line(&mut self) -> Result<Span> {
        let len = self.input[self.position..].iter().position(|&byte| byte == b'\n');
        let line = self.take(len.ok_or(PickleError::CutShort)? as u64)?;
        self.position += 1;
        Ok(line)
    }

    fn integer(&self, span: Span) -> Value {
        let digits = &self.input[span.range()];
        if digits.len() > 8 {
            return Value::BigInt(span);
        }
        let mut word = [if digits.last().is_some_and(|&top| top >= 0x80) { 0xff } else { 0 }; 8];
        word[..digits.len()].copy_from_slice(digits);
        Value::Int(i64::from_le_bytes(word))
    }

    /// Python 2 writes integers past 32 bits as text, whatever the protocol.
    fn decimal(&mut self) -> Result<Value> {
        let line = self.line()?;
        Ok(match String::from_utf8_lossy(&self.input[line.range()]).trim_end_matches('L') {
            "00" => Value::Bool(false),
            "01" => Value::Bool(true),
            digits => digits.parse().map_or(Value::Text(line), Value::Int),
        })
    }

    /// Where the last `count` values of the stack start.
    fn last(&self, count: usize) -> Result<usize> {
        let floor = self.marks.last().copied().unwrap_or(0);
        let start = self.stack.len().checked_sub(count).filter(|&start| start >= floor);
        start.ok_or_else(|| self.malformed("an opcode lacks its operands"))
    }

    /// Closes the last `MARK`, and says where the values after it start.
    fn marked(&mut self) -> Result<usize> {
        self.marks.pop().ok_or_else(|| self.malformed("an opcode lacks its mark"))
    }

    fn top(&self) -> Result<Value> {
        self.last(1).map(|top| self.stack[top])
    }

    fn pop(&mut self) -> Result<Value> {
        self.top().inspect(|_| self.stack.truncate(self.stack.len() - 1))
    }

    /// The object that lies on the stack just under `start`.
    fn object_under(&self, start: usize) -> Result<usize> {
        match self.stack[..start].last() {
            Some(&Value::Object(index)) => Ok(index as usize),
            _ => Err(self.malformed("it fills a value that cannot be changed")),
        }
    }

    fn top_object(&mut self) -> Result<&mut Object> {
        self.object_under(self.stack.len()).map(|index| &mut self.pickle.objects[index])
    }

    fn append_from(&mut self, start: usize) -> Result<()> {
        let index = self.object_under(start)?;
        self.pickle.objects[index].items.extend(self.stack.drain(start..));
        Ok(())
    }

    fn set_items_from(&mut self, start: usize) -> Result<()> {
        let index = self.object_under(start)?;
        let (pairs, []) = self.stack[start..].as_chunks() else {
            return Err(self.malformed("a dict's key has no value"));
        };
        self.pickle.objects[index].entries.extend(pairs.iter().map(|&[key, value]| (key, value)));
        self.stack.truncate(start);
        Ok(())
    }

    fn tuple_from(&mut self, start: usize) -> Span {
        let items = &mut self.pickle.tuple_items;
        let first = items.len() as u32;
        items.extend_from_slice(&self.stack[start..]);
        self.stack.truncate(start);
        Span { start: first, end: items.len() as u32 }
    }

    fn object(&mut self, callee: Value, arguments: Span) -> Result<Value> {
        self.charge(size_of::<Object>())?;
        let (items, entries) = (Vec::new(), Vec::new());
        self.pickle.objects.push(Object { callee, arguments, state: Value::None, items, entries });
        Ok(Value::Object(self.pickle.objects.len() as u32 - 1))
    }

    /// Records a call. Only a dict that is given its entries as an argument is filled in.
    fn call(&mut self) -> Result<Value> {
        let (Value::Tuple(arguments), callee) = (self.pop()?, self.pop()?) else {
            return Err(self.malformed("a call's arguments are not a tuple"));
        };
        let &[contents] = self.pickle.tuple(arguments) else {
            return self.object(callee, arguments);
        };
        let name = self.pickle.global(callee).map(|global| global.name);
        if !matches!(name, Some("OrderedDict" | "Counter" | "dict")) {
            return self.object(callee, arguments);
        }
        let entries = self.copy_entries(contents)?;
        let dict = self.object(callee, NO_ITEMS)?;
        self.pickle.objects.last_mut().expect("one was just added").entries = entries;
        Ok(dict)
    }

    /// The entries of a dict, or of a list of pairs.
    fn copy_entries(&mut self, source: Value) -> Result<Vec<(Value, Value)>> {
        let mut entries = self.pickle.entries(source).to_vec();
        for &pair in self.pickle.sequence(source).unwrap_or_default() {
            let Some(&[key, value]) = self.pickle.sequence(pair) else {
                return Err(self.malformed("a dict's entry is not a pair"));
            };
            entries.push((key, value));
        }
        self.charge(size_of_val(&entries[..]))?;
        Ok(entries)
    }

    fn global_from_lines(&mut self) -> Result<Value> {
        let (module, name) = (self.line()?, self.line()?);
        self.global(module, name)
    }

    fn global(&mut self, module: Span, name: Span) -> Result<Value> {
        // Even the shortest text takes a block of the heap.
        const BLOCKS: usize = 64;
        self.charge(
            size_of::<(String, String)>() + BLOCKS + module.range().len() + name.range().len(),
        )?;
        let text = |span: Span| String::from_utf8_lossy(&self.input[span.range()]).into_owned();
        self.pickle.globals.push((text(module), text(name)));
        Ok(Value::Global(self.pickle.globals.len() as u32 - 1))
    }

    fn persistent(&mut self) -> Result<Value> {
        let id = match self.top()? {
            Value::Tuple(id) => self.pop().map(|_| id)?,
            _ => self.tuple_from(self.stack.len() - 1),
        };
        // The non-zip format refers to a module's class this way, and then builds the object.
        if let &[kind, class, ..] = self.pickle.tuple(id)
            && self.pickle.is_text(kind, "module")
        {
            return Ok(class);
        }
        self.pickle.persistent_ids.push(id);
        Ok(Value::Persistent(id))
    }

    fn remember(&mut self, slot: u64) -> Result<()> {
        let value = self.top()?;
        // Writers count slots up from 0 or 1, so this bounds the memo by the input's size.
        if slot > self.position as u64 + 256 {
            return Err(self.malformed("a memo slot is out of sequence"));
        }
        let slot = slot as usize;
        if slot >= self.memo.len() {
            self.charge((slot - self.memo.len()).saturating_mul(size_of::<Value>()))?;
            self.memo.resize(slot + 1, None);
        }
        self.memo_len += usize::from(self.memo[slot].replace(value).is_none());
        Ok(())
    }

    fn recall(&self, slot: u64) -> Result<Value> {
        let value = self.memo.get(slot as usize).copied().flatten();
        value.ok_or_else(|| self.malformed("it refers to an empty memo slot"))
    }
}
