//! One `.npy` array as a tensor.

use tensorhold_tensor::{DType, Error, ErrorKind, Limits, Region, Result, Tensor};

use crate::parse::Header;

/// Reads the arrays of one file, and keeps count of the text among them, which is held in memory.
pub(crate) struct Arrays<'a> {
    pub limits: &'a Limits,
    pub text_bytes: u64,
}

impl Arrays<'_> {
    /// An array of a type that no tensor has is listed as unreadable.
    ///
    /// The data comes from `verified`: the same file, behind a checksum that listing should not wait for.
    pub fn read(&mut self, file: &Region, verified: &Region) -> Result<Tensor> {
        let Header { descr, is_fortran_order, shape, len } = Header::read(file)?;
        let data = verified.slice(len, file.len() - len)?;
        let unsupported =
            |cause: &str| Ok(Tensor::unreadable(DType::Unknown, &shape, Error::unsupported(cause)));
        let Some(descr) = descr else { return unsupported("an array of records is not a tensor") };
        let (is_big_endian, name) =
            (descr.starts_with('>'), descr.trim_start_matches(['<', '>', '|', '=']));

        // A column-major array is the transpose of a row-major one with its shape reversed.
        let mut axes: Vec<usize> = (0..shape.len()).collect();
        if is_fortran_order {
            axes.reverse();
        }
        let stored_shape: Vec<usize> = axes.iter().map(|&axis| shape[axis]).collect();
        let known = DType::from_numpy_code(name);
        let stored = match (
            known,
            name.split_at_checked(1).map(|(kind, width)| (kind, width.parse::<u32>())),
        ) {
            (Some(dtype), _) if is_big_endian => {
                dense(dtype, &stored_shape, data)?.byte_swapped()?
            }
            (Some(dtype), _) => dense(dtype, &stored_shape, data)?,
            (_, Some(("S", Ok(width)))) => {
                self.text(&stored_shape, width.into(), &data, |bytes| Ok(bytes.to_vec()))?
            }
            (_, Some(("U", Ok(width)))) => {
                self.text(&stored_shape, 4 * u64::from(width), &data, |bytes| {
                    utf8(bytes, is_big_endian)
                })?
            }
            (_, Some(("O", _))) => {
                return unsupported("an object array is a pickle, and is not read");
            }
            (_, Some(("V", Ok(2)))) => {
                return unsupported(
                    "the type V2 is bare bytes; NumPy saves bfloat16 so, and loses the type",
                );
            }
            _ => return unsupported(&format!("the NumPy type {descr} is not read")),
        };
        if is_fortran_order { stored.permute(&axes) } else { Ok(stored) }
    }

    /// Strings of one width, less the zeros that pad them.
    fn text(
        &mut self,
        shape: &[usize],
        width: u64,
        data: &Region,
        decode: impl Fn(&[u8]) -> Result<Vec<u8>>,
    ) -> Result<Tensor> {
        let count = shape.iter().product::<usize>() as u64;
        let (needed, found) = (count.saturating_mul(width), data.len());
        if needed != found {
            return Err(ErrorKind::SizeMismatch {
                dtype: DType::String,
                shape: shape.to_vec(),
                unit: "bytes",
                needed,
                found,
            }
            .into());
        }
        self.text_bytes = count
            .saturating_mul(width + size_of::<Vec<u8>>() as u64)
            .saturating_add(self.text_bytes);
        self.limits.check_header("text", self.text_bytes)?;
        let bytes = data.to_bytes()?;
        let string = |index: u64| {
            let mut string = decode(&bytes[(index * width) as usize..][..width as usize])?;
            string.truncate(string.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1));
            Ok(string)
        };
        Tensor::from_strings(shape, (0..count).map(string).collect::<Result<Vec<_>>>()?)
    }
}

/// The data runs to the end of the file, so too little of it means that the file was cut.
fn dense(dtype: DType, shape: &[usize], data: Region) -> Result<Tensor> {
    data.slice(0, Tensor::bytes_needed(dtype, shape)?)?;
    Tensor::dense(dtype, shape, data)
}

fn utf8(utf32: &[u8], is_big_endian: bool) -> Result<Vec<u8>> {
    let codes = utf32.as_chunks().0.iter().map(|&code| {
        if is_big_endian { u32::from_be_bytes(code) } else { u32::from_le_bytes(code) }
    });
    let text: Option<String> = codes.map(char::from_u32).collect();
    text.map(String::into_bytes).ok_or_else(|| Error::malformed("the text is not valid UTF-32"))
}
