//! Content controls that are bound to stored data. Word fills them from it on opening, so it gets the translation too.

use std::collections::{BTreeMap, HashMap};

use crate::Result;
use crate::office::ooxml::{Parts, find};
use crate::office::visitor::{set_text, visit_property};
use crate::package::Package;
use crate::pass::Pass;
use crate::splice::Splice;
use crate::xml::{Document, Node};

const STORES: [&str; 3] = ["core-properties", "extended-properties", "customXml"];
/// Controls whose stored value is not the text that they show.
const CODED: [&str; 5] = ["showingPlcHdr", "date", "dropDownList", "comboBox", "checkbox"];

/// Translations by the path of their data, such as `/coreProperties[1]/title[1]`, and by their source text.
#[derive(Default)]
pub(super) struct Bindings(BTreeMap<(String, String), String>);

impl Bindings {
    /// Compares a part's controls before and after its edits.
    pub(super) fn collect(&mut self, root: Node, splice: &Splice, pass: &Pass) -> Result<()> {
        if !pass.is_merging() || !splice.text().contains("dataBinding") {
            return Ok(());
        }
        let mut translated = String::new();
        splice.copy(root.span(), &mut translated);
        let sources: HashMap<_, _> = bound_texts(root).collect();
        for (path, text) in bound_texts(Document::parse(&translated, pass.limits())?.root()) {
            if let Some(source) = sources.get(&path).filter(|source| **source != text) {
                self.0.entry((path, source.clone())).or_insert(text);
            }
        }
        Ok(())
    }

    pub(super) fn store(self, parts: &Parts, package: &mut Package, pass: &mut Pass) -> Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        let mut stores = parts.relationships("", package, pass)?;
        stores.extend(parts.relationships(&parts.main, package, pass)?);
        for store in stores.iter().filter(|store| STORES.contains(&store.kind.as_str())) {
            package.edit_xml(&store.target, pass, |root, splice, pass| {
                // An edit starts from the original part, so the language is set again.
                if store.kind == "core-properties" {
                    root.elements().for_each(|property| visit_property(property, splice, pass));
                }
                self.store_within(root, format!("/{}[1]", root.local()), splice);
                Ok(())
            })?;
        }
        Ok(())
    }

    fn store_within(&self, node: Node, path: String, splice: &mut Splice) {
        let mut ranks = HashMap::new();
        for child in node.elements() {
            let rank = ranks.entry(child.local()).and_modify(|rank| *rank += 1).or_insert(1);
            self.store_within(child, format!("{path}/{}[{rank}]", child.local()), splice);
        }
        if ranks.is_empty()
            && let Some(translation) = self.0.get(&(path, node.text().into_owned()))
        {
            set_text(node, translation, splice);
        }
    }
}

fn bound_texts(root: Node) -> impl Iterator<Item = (String, String)> {
    root.descendants().filter(|node| node.local() == "sdt").filter_map(|control| {
        let binding = find(control, &["sdtPr", "dataBinding"])?;
        if control.child("sdtPr")?.elements().any(|setting| CODED.contains(&setting.local())) {
            return None;
        }
        let texts = control.child("sdtContent")?.descendants().filter_map(|node| match node.local() {
            "t" => Some(node.text()),
            "br" => Some("\n".into()),
            _ => None,
        });
        Some((plain_path(&binding.attribute("xpath")?), texts.collect()))
    })
}

/// The path without prefixes, and with a rank at each step.
fn plain_path(xpath: &str) -> String {
    let steps = xpath.split('/').filter(|step| !step.is_empty()).filter_map(|step| step.rsplit(':').next());
    steps.flat_map(|step| ["/", step, if step.ends_with(']') { "" } else { "[1]" }]).collect()
}
