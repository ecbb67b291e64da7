//! Finds the text in a file and splices translations back into it.
