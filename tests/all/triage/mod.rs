//! Causes, mending, reports and samples.

mod made_up;
mod seeded;
