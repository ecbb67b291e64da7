//! Named styles with all that they inherit, to tell real formatting from a setting that repeats its paragraph's.

use std::collections::HashMap;

use super::look::Look;

/// Styles can name each other as parents in a ring.
const DEEPEST_INHERITANCE: usize = 16;

#[derive(Default, Clone)]
pub(super) struct Stylesheet {
    /// What holds where no style says otherwise.
    pub(super) defaults: Look<'static>,
    /// Each style's parent, and its own settings.
    styles: HashMap<String, (Option<String>, Look<'static>)>,
}

impl Stylesheet {
    pub(super) fn add(&mut self, name: String, parent: Option<String>, look: Look) {
        self.styles.insert(name, (parent, look.into_owned()));
    }

    /// The settings of these styles and their parents, from the first style to the defaults: the first one holds.
    pub(super) fn resolve<'s>(&'s self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Inherited<'s> {
        let lineages = names.into_iter().flat_map(|name| {
            let parent = |(parent, _): &&'s (Option<String>, _)| self.styles.get(parent.as_ref()?);
            std::iter::successors(self.styles.get(name.as_ref()), parent).take(DEEPEST_INHERITANCE)
        });
        Inherited(lineages.map(|(_, look)| look).chain([&self.defaults]).collect())
    }
}

/// The formatting that a run has unless it says otherwise.
pub(super) struct Inherited<'s>(pub(super) Vec<&'s Look<'static>>);

impl Inherited<'_> {
    pub(super) fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find_map(|look| look.get(name))
    }
}
