//! A glance at a tensor or an asset.

use std::io::Write;

use tensorhold::{Asset, Class, DType, Element, Result, Tensor, printable};

use crate::terminal::{Table, shortened, size};

/// How many rows and columns are shown at each end.
const EDGE: usize = 3;

/// The corners of the tensor, taken as rows of its last axis. Only those elements are read.
pub fn tensor(name: &str, tensor: &Tensor, out: &mut impl Write) -> Result<()> {
    let columns = tensor.shape().last().copied().unwrap_or(1);
    let strings = if tensor.dtype() == DType::String { tensor.to_strings()? } else { Vec::new() };
    let text = |at: usize| match strings.get(at) {
        Some(string) => Ok(format!("\"{}\"", shortened(&String::from_utf8_lossy(string), 24))),
        None => number(tensor, at),
    };
    let mut table = Table::new("rrrrrrr");
    for row in edges(tensor.len().checked_div(columns).unwrap_or(0)) {
        let cell = |column: Option<usize>| {
            row.zip(column).map_or(Ok("…".into()), |(row, column)| text(row * columns + column))
        };
        table.row(edges(columns).map(cell).collect::<Result<Vec<_>>>()?);
    }
    writeln!(
        out,
        "{}: {} {:?}, {}",
        printable(name),
        tensor.dtype(),
        tensor.shape(),
        size(tensor.byte_len())
    )?;
    Ok(table.write(out)?)
}

/// The first and last few indices, with `None` for those between.
fn edges(len: usize) -> impl Iterator<Item = Option<usize>> {
    let is_cut = len > 2 * EDGE + 1;
    (0..len.min(2 * EDGE + 1)).map(move |place| match place {
        EDGE if is_cut => None,
        _ if is_cut && place > EDGE => Some(len - (2 * EDGE + 1 - place)),
        _ => Some(place),
    })
}

fn number(tensor: &Tensor, at: usize) -> Result<String> {
    fn read<T: Element>(tensor: &Tensor, at: usize) -> Result<T> {
        Ok(tensor.view(at..at + 1, &mut Vec::new())?[0])
    }
    Ok(match tensor.dtype().class() {
        Class::Bool => (read::<u8>(tensor, at)? != 0).to_string(),
        Class::Unsigned => read::<u64>(tensor, at)?.to_string(),
        Class::Signed => read::<i64>(tensor, at)?.to_string(),
        Class::Complex => {
            let parts = tensor.components();
            format!("{}+{}i", number(&parts, 2 * at)?, number(&parts, 2 * at + 1)?)
                .replace("+-", "-")
        }
        _ if tensor.dtype() == DType::F64 => format!("{:?}", read::<f64>(tensor, at)?),
        _ => format!("{:?}", read::<f32>(tensor, at)?),
    })
}

/// The first lines, if it is text.
pub fn asset(asset: &Asset, out: &mut impl Write) -> Result<()> {
    const LINES: usize = 20;
    let head = asset.region().head(8 << 10).to_bytes()?;
    writeln!(out, "{}: {}", printable(asset.name()), size(asset.region().len()))?;
    let text = head.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    // A character that the head cuts in two does not make it binary.
    if head.len() - text.len() > 3 || text.contains('\0') {
        return Ok(writeln!(out, "(not text; --raw or -o gives the bytes)")?);
    }
    for line in text.lines().take(LINES) {
        writeln!(out, "{}", shortened(&printable(&line.replace('\t', " ")), 120))?;
    }
    if text.lines().count() > LINES || asset.region().len() > head.len() as u64 {
        writeln!(out, "… --raw or -o gives all of it")?;
    }
    Ok(())
}
