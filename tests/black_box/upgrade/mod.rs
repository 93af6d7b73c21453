//! Upgrading a database that the previous release wrote. `format1/make.py` made the fixtures.

mod cost;
mod fixture;
mod interruptions;
mod masking;
mod survival;
