//! Python's pickle format, read as data: nothing is imported and nothing is called.

mod load;
mod machine;
mod opcode;
mod value;

pub(crate) use value::{Global, Pickle, Value};

#[cfg(test)]
mod tests;
