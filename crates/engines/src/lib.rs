//! Translation engines behind one trait, and the check-and-repair loop.
