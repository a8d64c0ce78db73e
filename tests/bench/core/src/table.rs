//! Times things, and prints them beside what they are compared with.

use std::time::{Duration, Instant};

use anyhow::Result;

const LEAST_ROUNDS: usize = 7;
const LEAST_TIME: Duration = Duration::from_millis(500);

/// The median of what `round` returns, over enough rounds to be steady.
pub fn median(mut round: impl FnMut() -> Result<Duration>) -> Result<Duration> {
    let (start, mut times) = (Instant::now(), Vec::new());
    while times.len() < LEAST_ROUNDS || start.elapsed() < LEAST_TIME {
        times.push(round()?);
    }
    times.sort();
    Ok(times[times.len() / 2])
}

/// How long `job` takes. Its result is dropped after the clock has stopped.
pub fn timed<T>(job: impl FnOnce() -> Result<T>) -> Result<Duration> {
    let start = Instant::now();
    let _result = std::hint::black_box(job()?);
    Ok(start.elapsed())
}

#[derive(Clone, Copy)]
pub enum Goal {
    /// Easel is this many times as fast.
    Faster(f64),
    /// Easel takes at most this many times as long.
    Within(f64),
}

pub struct Table {
    filter: String,
}

impl Table {
    pub fn new(filter: String) -> Self {
        println!("| Measure | Easel | Beside | Ratio | Goal |\n|---|---|---|---|---|");
        Self { filter }
    }

    /// A time that has nothing to stand beside.
    pub fn alone(&self, name: &str, measure: impl FnOnce() -> Result<Duration>) -> Result<()> {
        if name.contains(&self.filter) {
            println!("| {name} | {:.2?} | | | |", measure()?);
        }
        Ok(())
    }

    /// `measure` gives Easel's time and the other's.
    pub fn row(
        &self,
        name: &str,
        beside: &str,
        goal: Goal,
        measure: impl FnOnce() -> Result<(Duration, Duration)>,
    ) -> Result<()> {
        if !name.contains(&self.filter) {
            return Ok(());
        }
        let (easel, other) = measure()?;
        let (faster, longer) = (other.div_duration_f64(easel), easel.div_duration_f64(other));
        let (ratio, goal, met) = match goal {
            Goal::Faster(goal) => {
                (format!("{faster:.1}x as fast"), format!("{goal}x"), faster >= goal)
            }
            Goal::Within(goal) => {
                (format!("{longer:.1}x as long"), format!("within {goal}x"), longer <= goal)
            }
        };
        println!(
            "| {name} | {easel:.2?} | {beside}: {other:.2?} | {ratio} | {goal}{} |",
            if met { "" } else { ", **missed**" }
        );
        Ok(())
    }
}
