//! Upgrading a database that the previous release wrote. `format1/make.py` made the fixtures.

mod fixture;
mod cost;
mod interruptions;
mod survival;
