//! App strings and documents in XML.
