//! Word-processor documents and presentations, and what workbooks share with them.

mod docx;
mod fit;
mod flow;
mod locale;
mod look;
pub(crate) mod odf;
pub(crate) mod ooxml;
mod paragraph;
mod pptx;
mod stylesheet;
mod visitor;

use crate::Format;
use crate::registry::Walk;
pub(crate) use visitor::{Place, Visitor};

pub(crate) const FORMATS: &[Format] = &[
    Format {
        name: "docx",
        title: "Word document",
        extensions: &["docx", "docm", "dotx", "dotm"],
        walk: Walk::Package(docx::walk),
    },
    Format {
        name: "pptx",
        title: "PowerPoint presentation",
        extensions: &["pptx", "pptm", "ppsx", "potx"],
        walk: Walk::Package(pptx::walk),
    },
    Format { name: "odt", title: "OpenDocument text", extensions: &["odt", "ott"], walk: Walk::Package(odf::walk) },
    Format {
        name: "odp",
        title: "OpenDocument presentation",
        extensions: &["odp", "otp"],
        walk: Walk::Package(odf::walk),
    },
];
