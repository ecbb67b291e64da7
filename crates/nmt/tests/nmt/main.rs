//! The runtime's tests, on tiny random models. `tests/python/test_marian.py` compares its arithmetic with another's.

mod checkpoints;
mod layouts;
mod loading;
mod real;
mod search;
mod tiny;
mod tokens;
