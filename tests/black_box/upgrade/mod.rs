//! Upgrading the databases that each release wrote. `make.py` made the fixtures.

mod cost;
mod fixture;
mod interruptions;
mod masking;
mod survival;
