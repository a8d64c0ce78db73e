//! `easel prompt`: prints what teaches a model to draw.

use anyhow::Result;
use easel_core::a2ui::{Engine, easel_catalog_json};
use easel_core::canvas::tool;
use serde_json::Value;

use crate::engine_options::CatalogOptions;
use crate::output::{print, print_line};

/// Print the prompt that teaches a model A2UI Express and the catalogs
#[derive(clap::Args)]
pub struct Args {
    /// Print the canvas tool's name, description and schema instead, as JSON
    #[arg(long)]
    tool: bool,
    /// Print Easel's catalog instead, as an A2UI catalog file
    #[arg(long, conflicts_with_all = ["tool", "catalog"])]
    catalog_json: bool,
    #[command(flatten)]
    catalogs: CatalogOptions,
}

pub fn run(args: Args) -> Result<()> {
    let mut engine = Engine::default();
    args.catalogs.register(&mut engine)?;
    let json = match (args.catalog_json, args.tool) {
        (true, _) => easel_catalog_json(),
        (_, true) => tool::definition_json(&engine.prompt()),
        _ => return print(engine.prompt().as_bytes()),
    };
    print_line(format_args!("{:#}", serde_json::from_str::<Value>(&json)?))
}
