//! Renaming by a regular expression.

use std::borrow::Cow;

use regex_lite::Regex;
use tensorhold_tensor::{Error, Result};

use super::Named;

#[derive(Clone)]
pub(crate) struct Rename {
    pattern: Regex,
    replacement: String,
}

impl Rename {
    pub fn new(pattern: &str, replacement: String) -> Result<Self> {
        let pattern = Regex::new(pattern).map_err(|error| {
            Error::invalid_request(format_args!(
                "the pattern {pattern} is not a regular expression: {error}"
            ))
        })?;
        check_groups(&pattern, &replacement)?;
        Ok(Self { pattern, replacement })
    }

    pub fn apply(&self, tensors: &mut Named, notes: &mut Vec<String>) {
        let mut matched = false;
        for (name, _) in tensors {
            if let Cow::Owned(renamed) = self.pattern.replace_all(name, &self.replacement) {
                (*name, matched) = (renamed, true);
            }
        }
        if !matched {
            notes.push(format!("the rename pattern {} matches no name", self.pattern));
        }
    }
}

/// A group that the pattern lacks, such as the `1_x` of `$1_x`, would be replaced by nothing.
fn check_groups(pattern: &Regex, replacement: &str) -> Result<()> {
    let references = Regex::new(r"\$\$|\$\{([^}]*)\}|\$(\w+)|\\\d").expect("the pattern is valid");
    let exists = |group: &str| match group.parse::<usize>() {
        Ok(number) => number < pattern.captures_len(),
        Err(_) => pattern.capture_names().flatten().any(|name| name == group),
    };
    for found in references.captures_iter(replacement) {
        let group = found.get(1).or(found.get(2));
        if &found[0] != "$$" && !group.is_some_and(|group| exists(group.as_str())) {
            return Err(Error::invalid_request(format_args!(
                "{} is no group of the pattern {pattern}; a group is written as ${{1}}",
                &found[0]
            )));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_replacement_names_only_the_groups_of_its_pattern() {
        let is_accepted = |new: &str| Rename::new(r"(a)(?<n>\d)", new.into()).is_ok();
        assert_eq!(["$1.x", "${2}_x", "$n", "$$3", "$0", ""].map(is_accepted), [true; 6]);
        assert_eq!(["$1_x", "${3}", "$m", r"\1"].map(is_accepted), [false; 4]);
    }
}
