//! Every integration test, in one binary so that it is linked once.

mod cases;
mod diff;
mod explore;
mod export;
mod support;
