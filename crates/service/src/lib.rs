//! The operations and the worker: every business rule.
