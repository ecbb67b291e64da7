//! Lists of notes and warnings for a person to read.

/// Nobody reads more than this, and no input must be able to make a list long.
const MOST_REMARKS: usize = 50;

/// Adds those that the list does not have yet, while it has room.
pub fn add_new(list: &mut Vec<String>, remarks: impl IntoIterator<Item = String>) {
    for remark in remarks {
        if list.len() < MOST_REMARKS && !list.contains(&remark) {
            list.push(remark);
        }
    }
}
