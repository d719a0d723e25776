//! A diagram as SVG.

use std::collections::BTreeSet;
use std::fmt::{self, Display};
use std::io::{self, BufWriter, Write};

use crate::Diagram;
use crate::diagram::{Block, Look};
use crate::family::Family;
use crate::layout::{Extent, Layout, Rect, Route};
use crate::text::width;

const MARGIN: f64 = 20.0;
const HEADING: f64 = 66.0;
const TITLE_SIZE: f64 = 13.0;
/// Bold letters are this much wider.
const BOLD: f64 = 1.1;
const SMALL_SIZE: f64 = 11.0;
const LINE_HEIGHT: f64 = 14.0;
const INSET: f64 = 10.0;
/// Below a box: the start of its arrows, and their types.
const OUTLET_HEIGHT: f64 = 21.0;
const LEGEND_ROW: f64 = 20.0;

const STYLE: &str = "\
text{font:11px Helvetica,Arial,'Liberation Sans',sans-serif;fill:#475569;text-anchor:middle}\
.title{font-size:13px;font-weight:700;fill:#0f172a}\
.heading{font-size:18px;font-weight:700;fill:#0f172a}\
.left text,text.left{text-anchor:start}\
.type{font-style:italic;fill:#526075}\
.count{font-weight:700;fill:#fff}\
.frame{fill:#64748b;fill-opacity:.04;stroke:#b6c0cd}\
.repeated{fill:#4f46e5;fill-opacity:.035;stroke:#6d66e8;stroke-width:1.5}\
.badge{fill:#4f46e5}\
.neighbour{opacity:.6;stroke-dasharray:4 3}\
path{fill:none;stroke:#7c8aa0;stroke-width:1.3}\
.head{fill:#7c8aa0;stroke:none}\
.order{stroke-dasharray:3 3}";

impl Diagram {
    /// Lays the diagram out and writes it as one self-contained SVG file, with no script in it.
    pub fn write_svg(&self, out: impl Write) -> io::Result<()> {
        let extents: Vec<_> = self.blocks.iter().map(extent).collect();
        let layout = Layout::new(self, &extents);
        let heading_width =
            (width(&self.title) * 18.0 * BOLD).max(width(&self.subtitle) * SMALL_SIZE);
        let inner_width = layout.width.max(heading_width).max(320.0);
        let legend = self.legend(inner_width);
        let legend_top = HEADING + layout.height + MARGIN;
        let (w, h) = (
            Px(inner_width + 2.0 * MARGIN),
            Px(legend_top + legend.last().map_or(0.0, |it| it.2 + LEGEND_ROW) + MARGIN / 2.0),
        );

        let out = &mut BufWriter::with_capacity(64 << 10, out);
        writeln!(
            out,
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{w}" height="{h}" viewBox="0 0 {w} {h}">"#
        )?;
        writeln!(out, "<style>{STYLE}</style>")?;
        writeln!(out, r##"<rect width="{w}" height="{h}" fill="#fff"/>"##)?;
        text(out, "heading left", MARGIN, 34.0, &self.title)?;
        text(out, "left", MARGIN, 52.0, &self.subtitle)?;

        let left = Px(MARGIN + (inner_width - layout.width) / 2.0);
        writeln!(out, r#"<g transform="translate({left} {HEADING})">"#)?;
        let placed = || self.blocks.iter().zip(&layout.places).zip(&extents);
        for ((block, place), _) in placed().filter(|((it, _), _)| it.look == Look::Frame) {
            frame(out, block, place)?;
        }
        layout.routes.iter().try_for_each(|it| route(out, it))?;
        for ((block, place), extent) in placed().filter(|((it, _), _)| it.look != Look::Frame) {
            card(out, block, place, extent)?;
        }
        writeln!(out, "</g>")?;

        for (family, x, y) in legend {
            let swatch = Rect { x: MARGIN + x, y: legend_top + y, width: 12.0, height: 12.0 };
            rect(out, &swatch, 3.0, Paint(family))?;
            text(out, "left", swatch.x + 17.0, swatch.y + 10.0, family.style().0)?;
        }
        writeln!(out, "</svg>")?;
        out.flush()
    }

    /// The families that occur, each with its place.
    fn legend(&self, room: f64) -> Vec<(Family, f64, f64)> {
        let drawn = self.blocks.iter().filter(|block| block.look != Look::Frame);
        let families: BTreeSet<_> = drawn.map(|block| block.caption.family).collect();
        let (mut x, mut y) = (0.0, 0.0);
        let place = |family: Family| {
            let needed = 26.0 + width(family.style().0) * SMALL_SIZE;
            if x + needed > room {
                (x, y) = (0.0, y + LEGEND_ROW);
            }
            x += needed;
            (family, x - needed, y)
        };
        families.into_iter().rev().map(place).collect()
    }
}

fn title_width(block: &Block) -> f64 {
    width(&block.caption.title) * TITLE_SIZE * BOLD
}

/// The room for a block's count, beside its title.
fn badge_width(block: &Block) -> f64 {
    block.caption.count.map_or(0.0, |count| 26.0 + 7.0 * f64::from(count.ilog10() + 1))
}

fn body_height(block: &Block) -> f64 {
    26.0 + LINE_HEIGHT * block.caption.lines.len() as f64
}

fn extent(block: &Block) -> Extent {
    let lines = block.caption.lines.iter().map(|line| width(line) * SMALL_SIZE);
    let words = lines.fold(title_width(block) + badge_width(block), f64::max);
    let rounding = if block.look == Look::Terminal { INSET } else { 0.0 };
    let labels = block.outlets.iter().map(|label| width(label) * SMALL_SIZE + INSET);
    let all_labels: f64 = labels.clone().sum();
    let total = (words + 2.0 * INSET + rounding).max(all_labels).max(64.0).ceil();

    let mut x = 0.0;
    let middle = |label: f64| {
        let share = label * total / all_labels;
        x += share;
        x - share / 2.0
    };
    let below = if block.outlets.iter().all(String::is_empty) { 0.0 } else { OUTLET_HEIGHT };
    Extent {
        width: total,
        height: body_height(block) + below,
        outlets: labels.map(middle).collect(),
    }
}

fn frame(out: &mut impl Write, block: &Block, place: &Rect) -> io::Result<()> {
    writeln!(out, r#"<g><title>{}</title>"#, Xml(&block.caption.tooltip))?;
    let class = if block.caption.count.is_some() { "repeated" } else { "frame" };
    rect(out, place, 10.0, format_args!(r#"class="{class}""#))?;
    badge(out, block, place.x + INSET, place.y + 6.0)?;
    text(
        out,
        "title left",
        place.x + INSET + badge_width(block),
        place.y + 19.0,
        &block.caption.title,
    )?;
    for line in &block.caption.lines {
        text(out, "left", place.x + INSET, place.y + 20.0 + LINE_HEIGHT, line)?;
    }
    writeln!(out, "</g>")
}

fn card(out: &mut impl Write, block: &Block, place: &Rect, extent: &Extent) -> io::Result<()> {
    let Block { look, caption, outlets, .. } = block;
    let class = if *look == Look::Neighbour { r#" class="neighbour""# } else { "" };
    writeln!(out, "<g{class}><title>{}</title>", Xml(&caption.tooltip))?;
    let body = Rect { height: body_height(block), ..*place };
    if *look == Look::Folded {
        // A second card behind it says that there is more inside.
        rect(out, &Rect { x: body.x + 3.0, y: body.y + 3.0, ..body }, 6.0, Paint(caption.family))?;
    }
    rect(out, &body, if *look == Look::Terminal { 20.0 } else { 6.0 }, Paint(caption.family))?;

    let middle = body.x + body.width / 2.0;
    badge(out, block, middle - (title_width(block) + badge_width(block)) / 2.0, body.y + 4.5)?;
    text(out, "title", middle + badge_width(block) / 2.0, body.y + 17.5, &caption.title)?;
    for (index, line) in caption.lines.iter().enumerate() {
        text(out, "", middle, body.y + 18.0 + LINE_HEIGHT * (index + 1) as f64, line)?;
    }
    if extent.height > body.height {
        for (label, offset) in outlets.iter().zip(&extent.outlets) {
            let (x, y) = (body.x + offset, body.y + body.height);
            let stub = if label.is_empty() { OUTLET_HEIGHT } else { 7.0 };
            writeln!(out, r#"<path d="M{} {}v{stub}"/>"#, Px(x), Px(y))?;
            text(out, "type", x, y + 17.0, label)?;
        }
    }
    writeln!(out, "</g>")
}

fn badge(out: &mut impl Write, block: &Block, x: f64, y: f64) -> io::Result<()> {
    let Some(count) = block.caption.count else { return Ok(()) };
    let pill = Rect { x, y, width: badge_width(block) - 6.0, height: 17.0 };
    rect(out, &pill, 8.5, r#"class="badge""#)?;
    text(out, "count", x + pill.width / 2.0, y + 12.5, &format!("×{count}"))
}

fn route(out: &mut impl Write, route: &Route) -> io::Result<()> {
    let [first, .., last] = route.points[..] else { return Ok(()) };
    let class = if route.carries_value { "" } else { r#" class="order""# };
    write!(out, r#"<path{class} d="M{} {}"#, Px(first.x), Px(first.y))?;
    for (index, pair) in route.points.windows(2).enumerate() {
        let (from, to) = (pair[0], pair[1]);
        // It ends at the base of its head, so that the head is entered from above.
        let to_y = to.y - if route.has_head && index + 2 == route.points.len() { 6.0 } else { 0.0 };
        let halfway = (from.y + to_y) / 2.0;
        let (first_y, second_y) = match to.turn {
            0.0 if (from.x - to.x).abs() < 0.01 => {
                write!(out, "V{}", Px(to_y))?;
                continue;
            }
            0.0 => (halfway, halfway),
            turn => (from.y + turn, to_y + turn),
        };
        let (from_x, to_x) = (Px(from.x), Px(to.x));
        write!(out, "C{from_x} {} {to_x} {} {to_x} {}", Px(first_y), Px(second_y), Px(to_y))?;
    }
    writeln!(out, r#""/>"#)?;
    if route.has_head {
        writeln!(out, r#"<path class="head" d="M{} {}l-3.5-7h7z"/>"#, Px(last.x), Px(last.y))?;
    }
    Ok(())
}

fn rect(out: &mut impl Write, place: &Rect, radius: f64, paint: impl Display) -> io::Result<()> {
    let [x, y, w, h, r] = [place.x, place.y, place.width, place.height, radius].map(Px);
    writeln!(out, r#"<rect x="{x}" y="{y}" width="{w}" height="{h}" rx="{r}" {paint}/>"#)
}

fn text(out: &mut impl Write, class: &str, x: f64, y: f64, words: &str) -> io::Result<()> {
    write!(out, r#"<text x="{}" y="{}""#, Px(x), Px(y))?;
    if !class.is_empty() {
        write!(out, r#" class="{class}""#)?;
    }
    writeln!(out, ">{}</text>", Xml(words))
}

struct Paint(Family);

impl Display for Paint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (_, fill, outline) = self.0.style();
        write!(f, r#"fill="{fill}" stroke="{outline}""#)
    }
}

/// A length, in whole pixels.
struct Px(f64);

impl Display for Px {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The nudge makes two sums that should both end in .5 round alike.
        ((self.0 + 0.001).round() as i64).fmt(f)
    }
}

/// Text as the content of an element.
struct Xml<'a>(&'a str);

impl Display for Xml<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        crate::text::write_escaped(f, self.0, |byte| match byte {
            b'<' => Some("&lt;"),
            b'>' => Some("&gt;"),
            b'&' => Some("&amp;"),
            _ => None,
        })
    }
}
