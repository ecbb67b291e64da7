//! CSV that a spreadsheet shows as text, whatever users put into it.

use tolka_formats::guard_formula;

pub fn csv_rows<const COLUMNS: usize>(rows: impl IntoIterator<Item = [String; COLUMNS]>) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    // Rows of one length cannot fail to be written to memory.
    rows.into_iter().for_each(|row| drop(writer.write_record(row.map(guard_formula))));
    writer.into_inner().unwrap_or_default()
}
