//! A compiler and replication runtime for GoldenGate-style parameter files.
//!
//! `docs/architecture.md` says what each module does and what it may import.

pub mod catalog;
pub mod cli;
pub mod compile;
pub mod diagnostic;
pub mod name;
pub mod plan;
pub mod syntax;
