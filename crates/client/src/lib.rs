//! Calls operations on behalf of the command line.
