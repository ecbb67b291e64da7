//! Tables, workbooks, archives and selections.
