//! A lazy walk of the protobuf wire format over a [`Region`](tensorhold_tensor::Region).
//!
//! A model file is mostly tensor data that listing must not touch. So a message here is only a
//! [`Span`] of the file, a field's payload is read when it is asked for, and a repeated number
//! field becomes a region of its own ([`Numbers`]).
//!
//! ```
//! use tensorhold_wire::Wire;
//!
//! // Field 1 is the number 150, and field 2 the text "hi".
//! let mut wire = Wire::new(&b"\x08\x96\x01\x12\x02hi".to_vec().into())?;
//! let mut message = wire.whole();
//!
//! let first = wire.next(&mut message)?.unwrap();
//! assert_eq!((first.number, first.int()?), (1, 150));
//! let second = wire.next(&mut message)?.unwrap();
//! assert_eq!(wire.text(second.span()?)?, "hi");
//! assert!(wire.next(&mut message)?.is_none());
//! # Ok::<(), tensorhold_tensor::Error>(())
//! ```

mod field;
mod numbers;
mod wire;

pub use field::{Encoding, Field, Span};
pub use numbers::Numbers;
pub use wire::Wire;
