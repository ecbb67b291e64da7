//! CSV that a spreadsheet shows as text, whatever users put into it.

pub fn csv_rows<const COLUMNS: usize>(rows: impl IntoIterator<Item = [String; COLUMNS]>) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let as_text =
        |cell: String| if cell.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{cell}") } else { cell };
    // Rows of one length cannot fail to be written to memory.
    rows.into_iter().for_each(|row| drop(writer.write_record(row.map(as_text))));
    writer.into_inner().unwrap_or_default()
}
