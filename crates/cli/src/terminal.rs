//! Everything that reaches the terminal. Text from a file is escaped on its way through here.

use std::fmt::Display;
use std::io::{self, BufWriter, StdoutLock, Write};
use std::sync::Mutex;

use comfy_table::{CellAlignment, presets};
use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;
use tensorhold::{Download, Error, Tensor, printable};

/// Standard output, buffered. The caller flushes it.
pub fn stdout() -> impl Write {
    BufWriter::with_capacity(64 << 10, Stdout(io::stdout().lock()))
}

/// Its errors say that they are its own.
struct Stdout(StdoutLock<'static>);

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).map_err(of_stdout)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush().map_err(of_stdout)
    }
}

fn of_stdout(error: io::Error) -> io::Error {
    io::Error::new(error.kind(), Error::from(error).in_file("standard output"))
}

/// Text of our own, as it is.
pub fn print(text: &[u8]) -> io::Result<()> {
    let mut out = stdout();
    out.write_all(text).and_then(|()| out.flush())
}

/// A line on standard error, such as `warning: …`.
pub fn say(label: &str, text: impl Display) {
    // If standard error is closed, there is no one to tell.
    let _ = writeln!(io::stderr(), "{label}: {}", printable(&text.to_string()));
}

/// A bar that counts bytes. It shows only on a terminal, and is gone when it is dropped.
pub fn progress_bar(total_bytes: u64) -> ProgressBar {
    bar_from(32 << 20, total_bytes)
}

/// Less than `least` bytes are done before anyone could read the bar.
fn bar_from(least: u64, total_bytes: u64) -> ProgressBar {
    let style = ProgressStyle::with_template(
        "{prefix}{wide_bar} {decimal_bytes} of {decimal_total_bytes}, {eta} left",
    );
    match style {
        Ok(style) if total_bytes >= least => {
            ProgressBar::new(total_bytes).with_style(style).with_finish(ProgressFinish::AndClear)
        }
        _ => ProgressBar::hidden(),
    }
}

/// Shows a bar for each file as it is downloaded.
pub fn download_bar() -> impl Fn(Download<'_>) + Send + Sync {
    let shown = Mutex::new(None::<(String, ProgressBar)>);
    move |file| {
        let Ok(mut shown) = shown.lock() else { return };
        shown.take_if(|(name, _)| name != file.name || file.done == file.total);
        if file.done < file.total {
            let (_, bar) = shown.get_or_insert_with(|| {
                let label = printable(file.name.rsplit('/').next().unwrap_or_default());
                (file.name.into(), bar_from(1 << 20, file.total).with_prefix(format!("{label} ")))
            });
            bar.set_position(file.done);
        }
    }
}

/// A bar for reading these tensors.
pub fn reading_bar(tensors: &[(&str, &Tensor)]) -> ProgressBar {
    progress_bar(tensors.iter().fold(0, |sum, (_, tensor)| tensor.byte_len().saturating_add(sum)))
}

/// Shows a result whose exit status must stand even if no one reads it to the end.
pub fn unless_closed(shown: io::Result<()>) -> io::Result<()> {
    shown.or_else(
        |error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) },
    )
}

/// A number to four significant digits.
pub fn figure(number: f64) -> String {
    match number.abs() {
        size if size < 1e9 && number.fract() == 0.0 => format!("{number}"),
        size @ 1e-3..1e5 => {
            format!("{number:.*}", (3 - size.log10().floor() as i32).max(0) as usize)
        }
        _ => format!("{number:.3e}"),
    }
}

/// One line of JSON on standard output.
pub fn print_json(value: &impl Serialize) -> io::Result<()> {
    let mut out = stdout();
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut out, Escaping))?;
    writeln!(out)?;
    out.flush()
}

/// Also escapes what JSON allows as it is, but a terminal would act on.
struct Escaping;

impl serde_json::ser::Formatter for Escaping {
    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        if tensorhold::is_printable(text) {
            return out.write_all(text.as_bytes());
        }
        text.encode_utf16().try_for_each(|unit| write!(out, "\\u{unit:04x}"))
    }
}

/// Columns of text, with no rules between them.
pub struct Table {
    table: comfy_table::Table,
    alignments: &'static str,
    /// For each row, its text if it is kept out of the table.
    unaligned: Vec<Option<String>>,
}

impl Table {
    /// A table whose columns are aligned as the letters say: `l` or `r` for each.
    pub fn new(alignments: &'static str) -> Self {
        let mut table = comfy_table::Table::new();
        table.load_style(presets::NOTHING);
        Self { table, alignments, unaligned: Vec::new() }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item: AsRef<str>>) {
        // All other rows would be padded to a cell that is longer.
        const LONGEST: usize = 250;
        let cells = Vec::from_iter(cells.into_iter().map(|it| printable(it.as_ref()).into_owned()));
        let is_long = cells.iter().any(|cell| cell.len() > LONGEST);
        self.unaligned.push(is_long.then(|| cells.join("  ")));
        if !is_long {
            self.table.add_row(cells);
        }
    }

    pub fn write(mut self, out: &mut impl Write) -> io::Result<()> {
        for (column, alignment) in self.table.column_iter_mut().zip(self.alignments.chars()) {
            column.set_padding((0, 2));
            column.set_cell_alignment(if alignment == 'r' {
                CellAlignment::Right
            } else {
                CellAlignment::Left
            });
        }
        let mut aligned = self.table.lines();
        let mut lines = self.unaligned.into_iter().filter_map(|row| row.or_else(|| aligned.next()));
        lines.try_for_each(|line| writeln!(out, "{}", line.trim_end()))
    }
}

/// `1,234,567`.
pub fn count(number: impl TryInto<u64>) -> String {
    HumanCount(number.try_into().unwrap_or(u64::MAX)).to_string()
}

/// `1 tensor`, `2 tensors`.
pub fn counted(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

/// `1.2 MB`.
pub fn size(bytes: impl TryInto<u64>) -> String {
    bytesize::ByteSize(bytes.try_into().unwrap_or(u64::MAX)).display().si().to_string()
}

/// At most `most` characters of a text, with `…` in place of its middle if it has more.
pub fn shortened(text: &str, most: usize) -> String {
    let len = text.chars().count();
    if len <= most {
        return text.into();
    }
    let tail = most / 3;
    text.chars().take(most - tail - 1).chain(['…']).chain(text.chars().skip(len - tail)).collect()
}
