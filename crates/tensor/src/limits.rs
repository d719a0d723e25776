//! How much a file may ask of the machine.

use crate::{Error, Result};

macro_rules! limits {
    ($($(#[$doc:meta])* $name:ident: $type:ty = $default:expr,)*) => {
        /// Bounds on what a file may describe. Each default is above what real models need.
        ///
        /// ```
        /// let mut limits = tensorhold_tensor::Limits::default();
        /// limits.max_tensors = 10_000;
        /// limits.set("max_depth", 16)?;
        /// assert_eq!(limits.max_depth, 16);
        /// # Ok::<(), tensorhold_tensor::Error>(())
        /// ```
        #[derive(Clone, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct Limits {
            $($(#[$doc])* pub $name: $type,)*
        }

        impl Default for Limits {
            fn default() -> Self {
                Self { $($name: $default,)* }
            }
        }

        impl Limits {
            /// Sets a limit by its name.
            pub fn set(&mut self, name: &str, value: u64) -> Result<()> {
                match name {
                    $(stringify!($name) => self.$name = value.try_into().unwrap_or(<$type>::MAX),)*
                    _ => {
                        let known = [$(stringify!($name)),*].join(", ");
                        return Err(Error::invalid_request(format_args!("no limit is named {name}; there are {known}")));
                    }
                }
                Ok(())
            }
        }
    };
}

limits! {
    /// Tensors in one model.
    max_tensors: usize = 2_000_000,
    /// Nodes in a graph, with its subgraphs and functions.
    max_nodes: usize = 8_000_000,
    /// Levels of nesting: subgraphs, types, pickled containers, metadata arrays.
    max_depth: usize = 100,
    /// Bytes of a header, index, config or pickle that must be held in memory to list a model,
    /// and of all tensor names together.
    max_header_bytes: u64 = 256 << 20,
    /// Bytes that the tensors may have beyond [`max_expansion_ratio`](Self::max_expansion_ratio)
    /// times the size of the model's files. Sparse, broadcast, tied and compressed tensors are
    /// larger than what is stored. Past the limit, the largest still list but cannot be read.
    max_expansion_bytes: u64 = 256 << 20,
    /// See [`max_expansion_bytes`](Self::max_expansion_bytes).
    max_expansion_ratio: u64 = 100,
}

impl Limits {
    /// Refuses more tensors than [`max_tensors`](Self::max_tensors).
    pub fn check_tensors(&self, count: usize) -> Result<()> {
        if count > self.max_tensors {
            return Err(Error::limit(
                "the number of tensors",
                self.max_tensors as u64,
                "max_tensors",
            ));
        }
        Ok(())
    }

    /// Refuses more nodes than [`max_nodes`](Self::max_nodes).
    pub fn check_nodes(&self, count: usize) -> Result<()> {
        if count > self.max_nodes {
            return Err(Error::limit("the number of nodes", self.max_nodes as u64, "max_nodes"));
        }
        Ok(())
    }

    /// Refuses a nesting deeper than [`max_depth`](Self::max_depth).
    pub fn check_depth(&self, what: &str, depth: usize) -> Result<()> {
        if depth > self.max_depth {
            return Err(Error::limit(
                format_args!("the nesting of {what}"),
                self.max_depth as u64,
                "max_depth",
            ));
        }
        Ok(())
    }

    /// Refuses to hold more than [`max_header_bytes`](Self::max_header_bytes) in memory.
    pub fn check_header(&self, what: &str, bytes: u64) -> Result<()> {
        if bytes > self.max_header_bytes {
            return Err(Error::limit(
                format_args!("{what} of {bytes} bytes"),
                self.max_header_bytes,
                "max_header_bytes",
            ));
        }
        Ok(())
    }

    /// Refuses `expanded` bytes of `what` from files of `stored` bytes, if that is more than is
    /// [allowed](Self::expansion_allowed).
    pub fn check_expansion(&self, what: &str, stored: u64, expanded: u128) -> Result<()> {
        if expanded > self.expansion_allowed(stored).into() {
            return Err(Error::limit(
                format_args!(
                    "the expansion of {stored} stored bytes to {expanded} bytes of {what}, beyond {} times their size,",
                    self.max_expansion_ratio
                ),
                self.max_expansion_bytes,
                "max_expansion_bytes",
            ));
        }
        Ok(())
    }

    /// The most bytes that files of this size may expand to.
    pub fn expansion_allowed(&self, stored_bytes: u64) -> u64 {
        stored_bytes
            .saturating_mul(self.max_expansion_ratio)
            .saturating_add(self.max_expansion_bytes)
    }
}
