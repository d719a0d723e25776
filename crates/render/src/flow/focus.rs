//! Cutting a flow down to one module or node, with its neighbours.

use super::{Flow, Step};

impl Flow<'_> {
    /// The part that `name` names, if there is one: by a full name, else by a module's or a
    /// node's path from the top, else by any run of whole parts. `.` and `/` are alike.
    pub fn focus(mut self, name: &str) -> Option<Self> {
        let path = |name: &str| format!("/{}/", name.replace('.', "/").trim_matches('/'));
        let wanted = path(name);
        let paths = |step: &Step| [path(&step.scope), path(&step.name)];
        let tests: [&dyn Fn(&Step) -> bool; 3] = [
            &|step| step.name == name && !self.is_outline,
            &|step| paths(step).iter().any(|path| path.starts_with(&wanted)),
            &|step| paths(step).iter().any(|path| path.contains(&wanted)),
        ];
        let mut matches = tests.iter().map(|test| self.steps.iter().map(test).collect::<Vec<_>>());
        let is_inside = matches.find(|found| found.contains(&true))?;

        let mut is_kept = is_inside.clone();
        for (index, step) in self.steps.iter_mut().enumerate() {
            step.inputs.retain(|link| is_inside[index] || is_inside[link.from]);
            step.inputs.iter().for_each(|link| (is_kept[index], is_kept[link.from]) = (true, true));
            step.is_neighbour = !is_inside[index];
        }
        self.retain(&is_kept);
        Some(self)
    }
}
