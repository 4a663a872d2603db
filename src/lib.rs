//! A compiler and replication runtime for GoldenGate-style parameter files.
//!
//! `docs/architecture.md` says what each module does and what it may import.

pub mod diagnostic;
pub mod name;
pub mod plan;
