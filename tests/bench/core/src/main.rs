//! Prints one Markdown table row for each measure. An argument keeps the rows that contain it.

mod engine;
mod peers;
mod table;
mod workloads;

fn main() -> anyhow::Result<()> {
    let table = table::Table::new(std::env::args().nth(1).unwrap_or_default());
    engine::measure(&table)
}
