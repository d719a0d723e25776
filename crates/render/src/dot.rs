//! A diagram in Graphviz's language.

use std::fmt::{self, Display};
use std::io::{self, BufWriter, Write};

use crate::Diagram;
use crate::caption::Caption;
use crate::diagram::{Arrow, Look};
use crate::text::{self, LINE};

const DEFAULTS: &str = r##"graph [fontname="Helvetica" fontsize=12 labelloc=t labeljust=l newrank=true]
node [fontname="Helvetica" fontsize=11 shape=box style="rounded,filled"]
edge [fontname="Helvetica" fontsize=9 color="#7c8aa0" arrowsize=0.7]"##;

/// Graphviz refuses a quoted string of 16 KiB, and a character takes up to 5 bytes.
const LONGEST_TOOLTIP: usize = 64 * LINE;

impl Diagram {
    /// Writes the diagram as DOT, with a cluster for each open module.
    pub fn write_dot(&self, out: impl Write) -> io::Result<()> {
        let out = &mut BufWriter::with_capacity(64 << 10, out);
        writeln!(out, "digraph model {{\n{DEFAULTS}")?;
        writeln!(out, r#"label="{}\n{}""#, Quoted(&self.title), Quoted(&self.subtitle))?;
        if self.is_outline {
            writeln!(out, "rankdir=LR")?;
        }
        let mut open = Vec::new();
        for (index, block) in self.blocks.iter().enumerate() {
            while open.pop_if(|frame| Some(*frame) != block.parent).is_some() {
                writeln!(out, "}}")?;
            }
            let (words, (_, fill, outline)) = (Words(&block.caption), block.caption.family.style());
            let look = match block.look {
                Look::Frame => {
                    open.push(index);
                    writeln!(
                        out,
                        r##"subgraph cluster_{index} {{ graph [{words} style=rounded color="#94a3b8"]"##
                    )?;
                    continue;
                }
                Look::Operator => "",
                Look::Terminal => " shape=oval",
                Look::Neighbour => r#" style="rounded,filled,dashed""#,
                Look::Folded => " peripheries=2",
            };
            writeln!(out, r#"n{index} [{words} fillcolor="{fill}" color="{outline}"{look}]"#)?;
        }
        open.iter().try_for_each(|_| writeln!(out, "}}"))?;
        for &Arrow { from, outlet, to } in &self.arrows {
            match outlet.map(|outlet| Quoted(&self.blocks[from].outlets[outlet])) {
                Some(label) => writeln!(out, r#"n{from} -> n{to} [label=" {label}"]"#)?,
                None => writeln!(out, "n{from} -> n{to} [style=dashed]")?,
            }
        }
        writeln!(out, "}}")?;
        out.flush()
    }
}

/// A caption as the attributes `label` and `tooltip`.
struct Words<'a>(&'a Caption);

impl Display for Words<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Caption { title, count, lines, tooltip, .. } = self.0;
        write!(f, "label=\"{}", Quoted(title))?;
        count.iter().try_for_each(|count| write!(f, " ×{count}"))?;
        lines.iter().try_for_each(|line| write!(f, "\\n{}", Quoted(line)))?;
        let end = tooltip.char_indices().nth(LONGEST_TOOLTIP).map_or(tooltip.len(), |(end, _)| end);
        write!(f, "\" tooltip=\"{}\"", Quoted(&tooltip[..end]))
    }
}

/// Text between double quotes. Graphviz also expands entities there.
struct Quoted<'a>(&'a str);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        text::write_escaped(f, self.0, |byte| match byte {
            b'"' => Some("\\\""),
            b'\\' => Some("\\\\"),
            b'\n' => Some("\\n"),
            b'&' => Some("&amp;"),
            _ => None,
        })
    }
}
