//! The embedded int8 translation model runtime.
