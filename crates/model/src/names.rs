//! Names that clash, and names that are nearly right.

use foldhash::HashMap;

/// The few `names` that look most like `wanted`, the closest first.
///
/// ```
/// let names = ["model.fc.weight", "model.fc.bias", "head"];
/// assert_eq!(tensorhold_model::near_names("fc.bias", names), ["model.fc.bias"]);
/// ```
pub fn near_names<'a>(wanted: &str, names: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    const LONGEST_COMPARED: usize = 256;
    let wanted = wanted.to_lowercase();
    let allowed = (wanted.len() / 4).clamp(1, 8);
    let distance = |name: &str| match name.to_lowercase() {
        name if name == wanted => Some(0),
        // A prefix or a suffix was left out, or one too many put on.
        name if wanted.len().min(name.len()) >= 3
            && (name.contains(&wanted) || wanted.ends_with(&name)) =>
        {
            Some(1)
        }
        name if name.len().abs_diff(wanted.len()) > allowed || name.len() > LONGEST_COMPARED => {
            None
        }
        name => Some(strsim::osa_distance(&name, &wanted)).filter(|&distance| distance <= allowed),
    };
    let mut near: Vec<_> =
        names.into_iter().filter_map(|name| Some((distance(name)?, name))).collect();
    near.sort_by_key(|&(distance, name)| (distance, name.len()));
    near.into_iter().take(3).map(|(_, name)| name.to_owned()).collect()
}

/// Numbers the names that are taken already: `w#2`, `w#3`, …
#[derive(Default)]
pub(crate) struct Numbering(HashMap<String, usize>);

impl Numbering {
    pub fn next(&mut self, name: &str, is_taken: impl Fn(&str) -> bool) -> String {
        let number = self.0.entry(name.to_owned()).or_insert(1);
        loop {
            *number += 1;
            let numbered = format!("{name}#{number}");
            if !is_taken(&numbered) {
                return numbered;
            }
        }
    }
}
